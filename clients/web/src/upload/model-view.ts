// Draws a model from outside, cut open over its start, where a person stands. It draws only when something has changed.

import { MeshLoader, meshesOf } from 'holdfast-client/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { pointOf, UP } from '../math.js';
import { createPerson, PERSON_HEIGHT } from './person.js';
import type { Transform } from './placement.js';
import type { Report } from './upload.js';

const TOWARD_EYE = new THREE.Vector3(0.5, 1, 0.8).normalize();
const TOWARD_SUN = new THREE.Vector3(-0.35, 1, 0.5).normalize();
const SHADOW_TEXELS = 2048;
// Above most doors, and below most ceilings.
const CUT_HEIGHT = 2.2;
const FILL = 1;
// The person stands beside a model that is smaller than this in every direction, and not on it.
const SMALLEST_PLACE = 2;

export class ModelView {
  /** Gets where the top of the person's head is drawn, in fractions of the canvas, unless it is out of sight. */
  onDraw?: (head?: THREE.Vector2) => void;
  readonly #renderer: THREE.WebGLRenderer;
  readonly #camera = new THREE.PerspectiveCamera(35);
  readonly #controls: OrbitControls;
  readonly #model = new THREE.Group();
  readonly #person = createPerson();
  readonly #ground = new THREE.Mesh(new THREE.PlaneGeometry().rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial({ color: '#59635c', polygonOffset: true, polygonOffsetFactor: 1 }));
  readonly #root = new THREE.Scene().add(this.#model, this.#person, this.#ground);
  readonly #sun = new THREE.DirectionalLight('#fff3e0', 1.9);
  readonly #cut = new THREE.Plane(UP.clone().negate());
  readonly #bounds = new THREE.Box3();
  readonly #resizes = new ResizeObserver(() => this.#draw());
  #frame = 0;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    Object.assign(this.#renderer, { toneMapping: THREE.NeutralToneMapping, localClippingEnabled: true });
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.shadowMap.enabled = this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(SHADOW_TEXELS);
    Object.assign(this.#sun.shadow, { bias: -8 / SHADOW_TEXELS, intensity: 0.7 });
    this.#root.add(this.#sun, this.#sun.target, new THREE.HemisphereLight('#e9f1ff', '#b5a897', 1.6));
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#controls.listenToKeyEvents(canvas);
    this.#controls.addEventListener('change', () => this.#draw());
    this.#resizes.observe(canvas);
  }

  async load(glb: Uint8Array): Promise<void> {
    const model = await new MeshLoader(this.#renderer).parse(glb.slice().buffer, new URL('model.glb', location.href).href);
    for (const mesh of meshesOf(model)) mesh.castShadow = mesh.receiveShadow = true;
    for (const material of meshesOf(model).flatMap((mesh) => mesh.material)) {
      Object.assign(material, { clippingPlanes: [this.#cut], clipShadows: true });
      // With nothing to reflect, metal would be black.
      if (material instanceof THREE.MeshStandardMaterial) material.metalness = Math.min(material.metalness, 0.3);
    }
    this.#model.add(model);
  }

  /** Until a report gives the start, the person stands beside the model. Returns the fraction of its height to cut it at. */
  place({ scale, rotation }: Transform, report?: Report): number {
    this.#model.scale.setScalar(scale);
    this.#model.quaternion.fromArray(rotation);
    this.#model.updateMatrixWorld(true);
    const { min, max } = report?.triangles ? this.#bounds.set(pointOf(report.min), pointOf(report.max)) : this.#bounds.setFromObject(this.#model);
    if (this.#bounds.isEmpty()) this.#bounds.expandByPoint(new THREE.Vector3());
    const start = Math.max(...max.clone().sub(min)) >= SMALLEST_PLACE ? report?.spawn[0] : undefined;
    this.#person.position.copy(start ? pointOf(start.position) : new THREE.Vector3(max.x + 0.5, min.y, max.z));
    this.#person.rotation.y = THREE.MathUtils.degToRad(start?.yaw ?? 0);
    this.#placeGround(report?.ground);
    this.#aimSun();
    if (!start) return 1;
    // A model in the wrong units is cut where it would be in the right ones.
    const height = CUT_HEIGHT / (report?.advice?.scale ?? 1);
    const [above] = new THREE.Raycaster(this.#person.position.clone().addScaledVector(UP, height / 2), UP).intersectObjects(meshesOf(this.#model), false);
    return above ? (Math.min(start.position[1] + height, above.point.y - height / 50) - min.y) / (max.y - min.y) : 1;
  }

  cutAt(fraction: number): void {
    this.#cut.constant = THREE.MathUtils.lerp(this.#bounds.min.y, this.#bounds.max.y, fraction) + (fraction < 1 ? 0 : 1e6);
    this.#draw();
  }

  /** Comes as near as it can with the corners in sight: those of the model below the cut, or of the person's surroundings. */
  lookAt(what: 'model' | 'person'): void {
    const box = new THREE.Box3().setFromObject(this.#person);
    if (what === 'person') box.expandByScalar(PERSON_HEIGHT / 2);
    else box.union(new THREE.Box3(this.#bounds.min, this.#bounds.max.clone().setY(Math.min(this.#bounds.max.y, this.#cut.constant))));
    const centre = box.getCenter(this.#controls.target);
    const toView = new THREE.Matrix4().lookAt(TOWARD_EYE, new THREE.Vector3(), UP).invert();
    const rise = FILL * Math.tan(THREE.MathUtils.degToRad(this.#camera.fov / 2));
    const run = (rise * this.canvas.clientWidth) / this.canvas.clientHeight || rise;
    const { min, max } = box;
    const corners = [min.x, max.x].flatMap((x) => [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new THREE.Vector3(x, y, z).sub(centre).applyMatrix4(toView))));
    this.#camera.position.copy(centre).addScaledVector(TOWARD_EYE, Math.max(...corners.map(({ x, y, z }) => z + Math.max(Math.abs(x) / run, Math.abs(y) / rise))));
    this.#controls.update();
  }

  dispose(): void {
    cancelAnimationFrame(this.#frame);
    // No later frame is asked for.
    this.#frame = -1;
    this.#resizes.disconnect();
    this.#controls.dispose();
    this.#renderer.dispose();
    this.#renderer.forceContextLoss();
  }

  #placeGround(ground: Report['ground']): void {
    const { position = [0, 0, 0], size = [1, 1] } = ground ?? {};
    this.#ground.visible = this.#ground.receiveShadow = ground !== undefined;
    this.#ground.position.fromArray(position);
    this.#ground.scale.set(size[0], 1, size[1]);
  }

  #aimSun(): void {
    const { center, radius } = this.#bounds.getBoundingSphere(new THREE.Sphere());
    const { target, position, shadow } = this.#sun;
    position.copy(target.position.copy(center)).addScaledVector(TOWARD_SUN, radius || 1);
    Object.assign(shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius, near: 0, far: 2 * radius }).updateProjectionMatrix();
  }

  #draw(): void {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const [camera, width, height] = [this.#camera, this.canvas.clientWidth || 1, this.canvas.clientHeight || 1];
      const distance = this.#controls.getDistance();
      Object.assign(camera, { aspect: width / height, near: distance / 20, far: 2 * distance + this.#bounds.min.distanceTo(this.#bounds.max) + this.#ground.scale.length() });
      camera.updateProjectionMatrix();
      camera.updateMatrixWorld();
      this.#renderer.setSize(width, height, false);
      this.#renderer.render(this.#root, camera);
      const { x, y, z } = this.#person.position.clone().addScaledVector(UP, PERSON_HEIGHT).project(camera);
      this.onDraw?.(Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) < 1 ? new THREE.Vector2((1 + x) / 2, (1 - y) / 2) : undefined);
    });
  }
}
