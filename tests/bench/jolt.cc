// Jolt: CharacterVirtual with ExtendedUpdate, on one MeshShape, with the defaults of its sample.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "tests/bench/adapter.h"

namespace {

using namespace JPH;

Vec3 to_jolt(vec3 v) {
    return {v.x, v.y, v.z};
}

// As a base class, it is ready before any member allocates.
struct library {
    library() {
        if (Factory::sInstance)
            return;
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory;
        RegisterTypes();
    }
};

class stage : library {
  public:
    stage(const vec3 *corners, size_t triangles, const walk_settings &walk) {
        TriangleList faces;
        for (const vec3 *at = corners; at < corners + 3 * triangles; at += 3)
            faces.emplace_back(to_jolt(at[0]), to_jolt(at[1]), to_jolt(at[2]));
        mesh = MeshShapeSettings(faces).Create().Get();
        layers.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
        system.Init(16, 0, 16, 16, layers, any_tree, any_pair);
        system.GetBodyInterface().CreateAndAddBody(
            BodyCreationSettings(mesh, RVec3::sZero(), Quat::sIdentity(), EMotionType::Static, 0),
            EActivation::DontActivate);
        system.OptimizeBroadPhase();

        // With its padding, the capsule is as large as Holdfast's.
        float radius = walk.radius - settings.mCharacterPadding;
        float half_axis = WALKER_HEIGHT / 2 - walk.radius;
        settings.mShape = new CapsuleShape(half_axis, radius);
        settings.mShapeOffset = Vec3(0, half_axis + radius, 0);
        settings.mSupportingVolume = Plane(Vec3::sAxisY(), -radius);
        settings.mMaxSlopeAngle = DegreesToRadians(walk.slope);
    }

    void place(vec3 feet) {
        walker = new CharacterVirtual(&settings, to_jolt(feet), Quat::sIdentity(), &system);
        walker->RefreshContacts({}, {}, {}, {}, scratch);
    }

    vec3 walk(const walk_input *inputs, size_t count) {
        Vec3 gravity = system.GetGravity();
        for (const walk_input *input = inputs; input < inputs + count; input++) {
            bool stands = walker->GetGroundState() == CharacterVirtual::EGroundState::OnGround;
            Vec3 fall(0, stands ? 0 : walker->GetLinearVelocity().GetY(), 0);
            walker->SetLinearVelocity(to_jolt(vec_add(input->stick, input->sway)) + fall +
                                      gravity * STEP_SECONDS);
            walker->ExtendedUpdate(STEP_SECONDS, gravity, stairs, {}, {}, {}, {}, scratch);
        }
        RVec3 feet = walker->GetPosition();
        return {feet.GetX(), feet.GetY(), feet.GetZ()};
    }

    // Straight at the mesh, which spares it the broad phase and the body's lock.
    bool sweep(const sphere_sweep &path) {
        SphereShape sphere(path.radius);
        sphere.SetEmbedded();
        ShapeCast cast(&sphere, Vec3::sOne(), Mat44::sTranslation(to_jolt(path.from)),
                       to_jolt(vec_sub(path.to, path.from)));
        ShapeCastSettings both_faces;
        both_faces.SetBackFaceMode(EBackFaceMode::CollideWithBackFaces);
        ClosestHitCollisionCollector<CastShapeCollector> first;
        CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, both_faces, mesh, Vec3::sOne(), {},
                                                       Mat44::sIdentity(), {}, {}, first);
        return first.HadHit();
    }

  private:
    RefConst<Shape> mesh;
    BroadPhaseLayerInterfaceTable layers{1, 1};
    ObjectVsBroadPhaseLayerFilter any_tree;
    ObjectLayerPairFilter any_pair;
    PhysicsSystem system;
    TempAllocatorImpl scratch{10 << 20};
    CharacterVirtualSettings settings;
    CharacterVirtual::ExtendedUpdateSettings stairs; // It sticks to the floor too.
    Ref<CharacterVirtual> walker;
};

} // namespace

const peer peer_jolt = peer_of<stage>("Jolt");
