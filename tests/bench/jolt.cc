// Jolt: CharacterVirtual with ExtendedUpdate, on one MeshShape, with the defaults of its sample;
// and heaps of rigid bodies.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "tests/bench/adapter.h"
#include "tests/bench/heap_peer.h"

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

// Jolt's tolerances are for things of a metre, so those that are distances are scaled to bolts.
class heap_stage : library {
  public:
    explicit heap_stage(const peer_heap &heap) {
        layers.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
        system.Init(1024, 0, 16384, 16384, layers, any_tree, any_pair);
        PhysicsSettings settings;
        settings.mPenetrationSlop = 0.001F;
        settings.mSpeculativeContactDistance = 0.002F;
        system.SetPhysicsSettings(settings);
        add_bin(to_jolt(heap.floor), to_jolt(heap.bin));
        Array<RefConst<Shape>> shapes;
        for (size_t i = 0; i < heap.kind_count; i++)
            shapes.push_back(shape_of(heap.kinds[i]));
        for (size_t i = 0; i < heap.count; i++)
            add_body(shapes[i % heap.kind_count], heap.kinds[i % heap.kind_count].mass,
                     heap.poses[i]);
        system.OptimizeBroadPhase();
    }

    bool step(float seconds) {
        system.Update(seconds, 1, &scratch, &jobs);
        return system.GetNumActiveBodies(EBodyType::RigidBody) > 0;
    }

    void poses(pose *out) {
        for (BodyID id : bodies) {
            RVec3 at;
            Quat turn;
            system.GetBodyInterface().GetPositionAndRotation(id, at, turn);
            *out++ = {{at.GetX(), at.GetY(), at.GetZ()},
                      {turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW()}};
        }
    }

  private:
    static RefConst<Shape> shape_of(const body_kind &kind) {
        StaticCompoundShapeSettings whole; // Of one piece, it makes just that piece.
        for (const convex_piece *piece = kind.pieces; piece < kind.pieces + kind.piece_count;
             piece++) {
            Array<Vec3> points;
            for (size_t i = 0; i < piece->count; i++)
                points.push_back(to_jolt(piece->points[i]));
            ConvexHullShapeSettings hull(points, 0.001F);
            hull.mHullTolerance = 0.00025F;
            whole.AddShape(Vec3::sZero(), Quat::sIdentity(), hull.Create().Get());
        }
        return whole.Create().Get();
    }

    // Five thick boxes, which are quicker for it than triangles, and which nothing gets through.
    void add_bin(Vec3 floor, Vec3 size) {
        Vec3 half = size / 2 + Vec3::sReplicate(0.5F);
        for (Vec3 way :
             {Vec3::sAxisX(), -Vec3::sAxisX(), Vec3::sAxisZ(), -Vec3::sAxisZ(), -Vec3::sAxisY()}) {
            Vec3 middle = floor + Vec3(0, size.GetY() / 2, 0) + way * (size / 2 + half);
            BodyCreationSettings wall(new BoxShape(half), middle, Quat::sIdentity(),
                                      EMotionType::Static, 0);
            wall.mFriction = 0.7F;
            system.GetBodyInterface().CreateAndAddBody(wall, EActivation::DontActivate);
        }
    }

    void add_body(const Shape *shape, float mass, pose at) {
        BodyCreationSettings body(shape, to_jolt(at.position),
                                  Quat(at.rotation.x, at.rotation.y, at.rotation.z, at.rotation.w),
                                  EMotionType::Dynamic, 0);
        body.mMotionQuality = EMotionQuality::LinearCast;
        body.mFriction = 0.7F;
        body.mRestitution = 0.2F;
        body.mLinearDamping = 0;
        body.mAngularDamping = 2;
        body.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
        body.mMassPropertiesOverride.mMass = mass;
        bodies.push_back(system.GetBodyInterface().CreateAndAddBody(body, EActivation::Activate));
    }

    BroadPhaseLayerInterfaceTable layers{1, 1};
    ObjectVsBroadPhaseLayerFilter any_tree;
    ObjectLayerPairFilter any_pair;
    PhysicsSystem system;
    TempAllocatorImpl scratch{64 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    Array<BodyID> bodies;
};

} // namespace

const heap_peer heap_jolt = {
    [](const peer_heap *heap) -> void * { return new heap_stage(*heap); },
    [](void *self) { delete static_cast<heap_stage *>(self); },
    [](void *self, float seconds) { return static_cast<heap_stage *>(self)->step(seconds); },
    [](void *self, pose *poses) { static_cast<heap_stage *>(self)->poses(poses); }};

const peer peer_jolt = peer_of<stage>("Jolt");
