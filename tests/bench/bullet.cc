// Bullet: btKinematicCharacterController with a ghost object, on a quantized
// btBvhTriangleMeshShape.
#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletCollisionCommon.h>

#include <memory>

#include "tests/bench/adapter.h"

namespace {

btVector3 to_bullet(vec3 v) {
    return {v.x, v.y, v.z};
}

btTransform placed_at(vec3 v) {
    return btTransform(btMatrix3x3::getIdentity(), to_bullet(v));
}

class stage {
  public:
    stage(const vec3 *corners, size_t triangles, const walk_settings &walk)
        : settings(walk), capsule(walk.radius, WALKER_HEIGHT - 2 * walk.radius) {
        for (const vec3 *at = corners; at < corners + 3 * triangles; at += 3)
            mesh.addTriangle(to_bullet(at[0]), to_bullet(at[1]), to_bullet(at[2]));
        shape = std::make_unique<btBvhTriangleMeshShape>(&mesh, true);
        ground.setCollisionShape(shape.get());
        ghost.setCollisionShape(&capsule);
        ghost.setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
        broadphase.getOverlappingPairCache()->setInternalGhostPairCallback(&ghost_pairs);
        world.addCollisionObject(&ground, btBroadphaseProxy::StaticFilter);
        world.addCollisionObject(&ghost, btBroadphaseProxy::CharacterFilter,
                                 btBroadphaseProxy::StaticFilter);
    }

    void place(vec3 feet) {
        walker = std::make_unique<btKinematicCharacterController>(
            &ghost, &capsule, settings.step + 0.01F, btVector3(0, 1, 0));
        walker->setMaxSlope(btRadians(settings.slope));
        walker->reset(&world);
        walker->warp(to_bullet(vec_raise(feet, WALKER_HEIGHT / 2 + 0.05F)));
        world.updateSingleAabb(&ghost);
    }

    vec3 walk(const walk_input *inputs, size_t count) {
        for (const walk_input *input = inputs; input < inputs + count; input++) {
            walker->setWalkDirection(to_bullet(vec_add(input->stick, input->sway)) * STEP_SECONDS);
            walker->updateAction(&world, STEP_SECONDS);
        }
        const btVector3 &middle = ghost.getWorldTransform().getOrigin();
        return {middle.x(), middle.y() - WALKER_HEIGHT / 2, middle.z()};
    }

    // Straight at the mesh, which spares it the broad phase.
    bool sweep(const sphere_sweep &path) {
        const btSphereShape sphere(path.radius);
        btCollisionWorld::ClosestConvexResultCallback first(to_bullet(path.from),
                                                            to_bullet(path.to));
        btCollisionWorld::objectQuerySingle(&sphere, placed_at(path.from), placed_at(path.to),
                                            &ground, shape.get(), ground.getWorldTransform(), first,
                                            0);
        return first.hasHit();
    }

  private:
    walk_settings settings;
    btTriangleMesh mesh;
    std::unique_ptr<btBvhTriangleMeshShape> shape;
    btCapsuleShape capsule;
    btCollisionObject ground;
    btPairCachingGhostObject ghost;
    btGhostPairCallback ghost_pairs;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btCollisionWorld world{&dispatcher, &broadphase, &configuration};
    std::unique_ptr<btKinematicCharacterController> walker;
};

} // namespace

const peer peer_bullet = peer_of<stage>("Bullet");
