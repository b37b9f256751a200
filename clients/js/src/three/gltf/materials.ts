// A glTF's materials: specular-glossiness, which three.js no longer reads, and walls that are seen from both sides.

import * as THREE from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { meshesOf, type AnyMesh } from '../utils.js';
import type { MaterialJson } from './schema.js';

// With this index of refraction, the specular colour is the whole of the reflectance.
const PERFECT_MIRROR = 1000;
const USUAL_REFLECTANCE = 0.04;

// Where two one-sided faces stand back to back, as the sides of a sign do, the one that faces the viewer must win.
// So a face that is seen from behind counts as 0.05% farther away, and as a few steps of the depth buffer.
const PUSH_BACK_FACES = `
  vec3 facing = normal;
  #ifdef USE_INSTANCING
    facing = facing * inverse(mat3(instanceMatrix));
  #endif
  if (dot(normalMatrix * facing, mvPosition.xyz) > 0.0) gl_Position.z -= 5e-4 * projectionMatrix[3][2] + 5e-7 * sign(projectionMatrix[3][2]) * gl_Position.w;`;

const ROUGHNESS_FROM_GLOSS = 'float roughnessFactor = 1.0 - (1.0 - roughness) * texture2D(roughnessMap, vRoughnessMapUv).a;';

/** Rewrites it in the terms of the extensions that took its place. */
export function convertSpecularGlossiness(material: MaterialJson): void {
  const given = material.extensions?.KHR_materials_pbrSpecularGlossiness;
  if (!given) return;
  const { diffuseFactor, diffuseTexture, specularFactor, glossinessFactor = 1, specularGlossinessTexture: texture } = given;
  material.pbrMetallicRoughness = { baseColorFactor: diffuseFactor, baseColorTexture: diffuseTexture, metallicFactor: 0, roughnessFactor: 1 - glossinessFactor, metallicRoughnessTexture: texture };
  Object.assign(material.extensions!, {
    KHR_materials_ior: { ior: PERFECT_MIRROR },
    KHR_materials_specular: { specularColorFactor: specularFactor, specularColorTexture: texture },
  });
}

/** The server reads no material, so it accepts a file with a broken one. That must not hide what is solid. */
export function forgiveMaterials(parser: GLTFParser): void {
  const [assignTexture, loadMaterial] = [parser.assignTexture.bind(parser), parser.loadMaterial.bind(parser)];
  parser.assignTexture = (...request) => (async () => assignTexture(...request))().catch(() => null);
  parser.loadMaterial = (index) => (async () => loadMaterial(index))().catch(() => new THREE.MeshStandardMaterial({ metalness: 1 }));
}

/** glTF's factors default to 1, for a texture to scale. With no texture, they look like a mistake. */
function fixDefaultFactors(material: THREE.MeshStandardMaterial, authored: MaterialJson | undefined): void {
  if (authored?.emissiveTexture && !material.emissiveMap) material.emissive.setScalar(0);
  if (material.metalness === 1 && material.roughness === 1 && !material.metalnessMap) {
    material.metalness = 0;
    if (!material.map && !material.vertexColors && material.color.getHex() === 0xffffff) material.color.setScalar(0.5);
  }
  if (material instanceof THREE.MeshPhysicalMaterial && material.ior === PERFECT_MIRROR && !material.specularColorMap && material.specularColor.getHex() === 0xffffff) {
    material.specularColor.setScalar(USUAL_REFLECTANCE);
    material.roughness ||= 1;
  }
}

/** Six times the volume about its middle, which is negative if its faces look inward, as a share of its diagonal cubed. */
function bulk(geometry: THREE.BufferGeometry): number {
  const [{ index }, { position }] = [geometry, geometry.attributes];
  geometry.computeBoundingSphere();
  const { center, radius } = geometry.boundingSphere!;
  const corner = (i: number) => new THREE.Vector3().fromBufferAttribute(position, index ? index.getX(i) : i).sub(center);
  let sum = 0;
  for (let i = 0; i + 2 < (index ?? position).count; i += 3) sum += corner(i).dot(corner(i + 1).cross(corner(i + 2)));
  return sum / (2 * radius) ** 3;
}

/** A cartoon's outline is a black shell, turned inside out, around what it outlines. From both sides it would hide that. */
function isOutline(material: THREE.Material, geometries: THREE.BufferGeometry[], meshes: AnyMesh[]): boolean {
  const { color, map, emissive } = material as Partial<THREE.MeshStandardMaterial>;
  const black = !map && [color, emissive].every((part) => !part || Math.max(part.r, part.g, part.b) < 0.01);
  if (!(black || /outline/i.test(material.name)) || !geometries.every((geometry) => bulk(geometry) < -1e-4)) return false;
  const boundsOf = ({ geometry, matrixWorld }: AnyMesh) => {
    if (!geometry.boundingBox) geometry.computeBoundingBox();
    return geometry.boundingBox!.clone().applyMatrix4(matrixWorld);
  };
  const sizeOf = (box: THREE.Box3) => box.min.distanceTo(box.max);
  const shell = boundsOf(meshes.find((mesh) => mesh.material === material)!);
  return meshes.filter((mesh) => mesh.material !== material).map(boundsOf).some((box) => shell.containsBox(box) && sizeOf(box) > 0.7 * sizeOf(shell));
}

function patchShaders(material: THREE.Material, pushBackFaces: boolean, glossMap: boolean): void {
  material.customProgramCacheKey = () => `holdfast ${pushBackFaces} ${glossMap}`;
  material.onBeforeCompile = (shader) => {
    if (pushBackFaces) shader.vertexShader = shader.vertexShader.replace('#include <project_vertex>', `$&${PUSH_BACK_FACES}`);
    if (glossMap) shader.fragmentShader = shader.fragmentShader.replace('#include <roughnessmap_fragment>', ROUGHNESS_FROM_GLOSS);
  };
}

export function finishMaterials(scene: THREE.Object3D, authoredOf: (material: THREE.Material) => MaterialJson | undefined): void {
  const users = new Map<THREE.Material, Set<THREE.BufferGeometry>>();
  const meshes = meshesOf(scene);
  scene.updateMatrixWorld();
  for (const { material, geometry } of meshes) users.set(material as THREE.Material, (users.get(material as THREE.Material) ?? new Set()).add(geometry));
  for (const [material, geometries] of users) {
    const authored = authoredOf(material);
    if (material instanceof THREE.MeshStandardMaterial) fixDefaultFactors(material, authored);
    // A triangle is solid from both sides, so it is drawn from both.
    const oneSided = material.side === THREE.FrontSide && !isOutline(material, [...geometries], meshes);
    if (oneSided) {
      Object.assign(material, { side: THREE.DoubleSide, shadowSide: THREE.BackSide, forceSinglePass: true });
      for (const geometry of geometries) if (!geometry.hasAttribute('normal')) geometry.computeVertexNormals();
    }
    const glossMap = Boolean(authored?.extensions?.KHR_materials_pbrSpecularGlossiness && (material as THREE.MeshStandardMaterial).roughnessMap);
    if (oneSided || glossMap) patchShaders(material, oneSided, glossMap);
  }
}
