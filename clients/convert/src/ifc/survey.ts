// Where a building stands on the map, and which way is north.

import { Matrix4, type Vector3 } from 'three';
import { IFCMAPCONVERSION } from 'web-ifc';
import { metresIn, type IfcFile } from './ifc-file.js';

// A building that is this far from the origin is in a map's coordinates already, and so faces as the map does.
const SURVEYED = 5000;

/** From the file's coordinates to those of the scene, where east is +X and north is -Z. `somewhere` is in the building. */
export function surveyMatrix(file: IfcFile, somewhere: Vector3): Matrix4 {
  const [conversion] = file.all(IFCMAPCONVERSION);
  const [east, north, height, cosine, sine] = ['Eastings', 'Northings', 'OrthogonalHeight', 'XAxisAbscissa', 'XAxisOrdinate'].map((name) => conversion?.number(name) ?? 0);
  if (east || north || height || sine || cosine < 0) {
    // Its `Scale` is from the project's unit to the map's. The building keeps its true size whatever that is.
    const unit = metresIn(conversion.entity('TargetCRS')?.entity('MapUnit')) ?? (file.unit ?? 1) / (conversion.number('Scale') || 1);
    return new Matrix4().makeRotationY(Math.atan2(sine, cosine)).setPosition(east * unit, height * unit, -north * unit);
  }
  const contexts = file.project?.entities('RepresentationContexts') ?? [];
  const model = contexts.find((context) => context.text('ContextType').toLowerCase() === 'model') ?? contexts.at(0);
  const [x = 0, y = 1] = model?.entity('TrueNorth')?.values('DirectionRatios').map(Number) ?? [];
  return new Matrix4().makeRotationY(Math.hypot(somewhere.x, somewhere.z) < SURVEYED ? Math.atan2(x, y) || 0 : 0);
}
