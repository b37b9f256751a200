# Builds a small machine with nothing but parenting and custom properties, and exports it.
# Usage: blender --background --factory-startup --python assembly.py -- FILE.glb

import math
import sys

import bpy
import numpy
from mathutils import Matrix

numpy.bool = bool  # Debian 12's Blender needs this to export.
bpy.ops.wm.read_factory_settings(use_empty=True)


def add(name, location, size=None, parent=None, **properties):
    """A box, or with no size an Empty. It is parented as Ctrl+P does it, so `location` is in the world."""
    if size:
        bpy.ops.mesh.primitive_cube_add(size=1, location=location)
        bpy.context.object.data.transform(Matrix.Diagonal((*size, 1)))
    else:
        bpy.ops.object.empty_add(location=location)
    added = bpy.context.object
    added.name = name
    if parent:
        bpy.context.view_layer.update()
        added.parent = parent
        added.matrix_parent_inverse = parent.matrix_world.inverted()
    for key, value in properties.items():
        added[key] = value
    return added


add("Floor", (0, 0, -0.1), (12, 12, 0.2))
add("Start", (0, -1, 0), spawn=1)
add("Ladder", (4, 0, 1.5), (0.5, 0.05, 3), climb=1)
fence = add("Fence", (0, 4, 0), layer="guards")
add("Panel", (0, 4, 0.5), (2, 0.05, 1), fence)
bpy.context.scene["walk_strength"] = 30

# Four deep. The bridge's origin is scaled, as happens when a cube is stretched in Object Mode.
bridge = add("Bridge", (-3, 0, 3), (1, 1, 1), joint="slider", joint_axis=[1.0, 0.0, 0.0], joint_max=2, joint_speed=0.5)
bridge.scale = (0.2, 4, 0.2)
trolley = add("Trolley", (-3, 1, 2.8), (0.3, 0.3, 0.15), bridge, joint="slider", joint_axis="0, 0, 1", joint_max=2)
hook = add("Hook", (-3, 1, 2), (0.05, 0.05, 0.2), trolley, joint="slider", joint_min=-1.5, joint_max=0)
add("Load", (-3, 1, 1.7), (0.3, 0.3, 0.3), hook, mass=40)
add("Steps", (-3, -1, 2.3), (0.4, 0.04, 1), bridge, climb=1)
add("Under the hook", (-3, 1, 1), parent=hook, zone=1).scale = (0.5, 0.5, 0.5)

pump = add("Pump", (0, 1, 0.4), (0.6, 0.4, 0.8), mass=60)
add("Flange", (0.35, 1, 0.4), (0.1, 0.3, 0.3), pump)
add("Cover", (0, 1, 0.81), (0.3, 0.3, 0.02), pump, mass=2, requires="Bolt out, Bolt.001 out, Stop at released")
for x in (-0.1, 0.1):
    add("Bolt", (x, 1, 0.835), (0.024, 0.024, 0.03), pump, joint="screw", joint_max=720, joint_pitch=0.003,
        joint_comes_out=1, joint_tool="Wrench")
add("Stop", (0.2, 0.79, 0.6), (0.04, 0.02, 0.04), pump, joint="slider", joint_axis=[0.0, 0.0, -1.0], joint_max=0.01,
    joint_spring=0, joint_labels="released, pressed")
add("Peg", (-0.32, 1, 0.6), parent=pump, accepts="Wrench", angle=30)

wrench = add("Wrench", (1, 1, 0.01), (0.25, 0.03, 0.02), mass=0.4, friction=0.9)
add("Jaw", (1.11, 1, 0.01), parent=wrench, mate=1).rotation_euler = (math.pi / 2, 0, 0)

# An Empty carries the deck up and round. The post has keyframes too, but stands still.
lift = add("Lift", (3, -3, 0.1))
add("Deck", (3, -3, 0.1), (1.5, 1.5, 0.1), lift)
post = add("Post", (5, -3, 1), (0.1, 0.1, 2))
for frame, height, angle in ((1, 0.1, 0), (49, 2.1, 90), (97, 0.1, 0)):
    lift.location.z = height
    lift.rotation_euler.z = math.radians(angle)
    for moved in (lift, post):
        moved.keyframe_insert("location", frame=frame)
        moved.keyframe_insert("rotation_euler", frame=frame)
bpy.context.scene.frame_set(1)

bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_extras=True)
