// The lights in a scene's files. Exporters differ by a factor of thousands in their units, so the lights are
// dimmed together, as a camera's exposure would. And a GPU can draw only a few, so those that count most at the viewer are on.

import * as THREE from 'three';

/** Of each kind. Their number stays the same as the viewer moves, so no shader is compiled again. */
const MOST_ON: Record<string, number> = { PointLight: 8, SpotLight: 8, DirectionalLight: 2 };
/** In three.js's units, where pi shows a surface in its own colour. */
const FULL_LIGHT = 2.5;
/** What is nearer to a lamp than this many metres may be overexposed. */
const NEAR = 2;
const METERED_LAMPS = 8;

interface Source {
  light: THREE.Light;
  /** As in the file. */
  intensity: number;
  /** It has been in the world, so out of it it is gone for good. */
  placed?: boolean;
}

const isSun = ({ light }: Source) => light instanceof THREE.DirectionalLight;
const positionOf = (object: THREE.Object3D) => new THREE.Vector3().setFromMatrixPosition(object.matrixWorld);

/** The most that it could give there. */
function illuminance(source: Source, point: THREE.Vector3): number {
  const { r, g, b } = source.light.color;
  return (source.intensity * Math.max(r, g, b)) / (isSun(source) ? 1 : Math.max(positionOf(source.light).distanceToSquared(point), NEAR ** 2));
}

/** The sources that would be on for a viewer there, strongest first, and what the strongest of the rest gives. */
function rank(sources: Source[], point: THREE.Vector3, most: number): { on: { source: Source; gives: number }[]; next: number } {
  const ranked = sources.map((source) => ({ source, gives: illuminance(source, point) })).sort((a, b) => b.gives - a.gives);
  return { on: ranked.slice(0, most), next: ranked[most]?.gives ?? 0 };
}

/** Where it shines on the scenery, beyond its own fitting. A bulb is taken to light the floor. */
function litPoint({ light }: Source, scenery: THREE.Object3D): THREE.Vector3 | undefined {
  const direction = light instanceof THREE.SpotLight ? positionOf(light.target).sub(positionOf(light)).normalize() : new THREE.Vector3(0, -1, 0);
  return new THREE.Raycaster(positionOf(light), direction, NEAR / 2).intersectObject(scenery).find(({ face }) => face)?.point;
}

export class Lights {
  /** How much light they give where they give most, from 0 to 1. A page may dim its own lights by it. */
  brightness = 0;
  readonly #sources = new Set<Source>();
  readonly #exposure = { suns: 0, lamps: 0 };

  /** @internal */
  collect(model: THREE.Object3D): void {
    model.traverse((light) => {
      if (!(light instanceof THREE.Light && light.intensity > 0)) return;
      this.#sources.add({ light, intensity: light.intensity });
      if (light instanceof THREE.SpotLight || light instanceof THREE.DirectionalLight) light.add(light.target).target.position.set(0, 0, -1);
    });
  }

  /**
   * Sets the exposure, once all is in its place. Suns have their own, since no roof keeps them from outshining the lamps.
   * @internal
   */
  expose(world: THREE.Object3D, scenery: THREE.Object3D, spawn: THREE.Vector3): void {
    if (this.#sources.size === 0) return;
    world.updateMatrixWorld();
    const start = world.localToWorld(spawn);
    const sources = [...this.#sources];
    const [suns, lamps] = [sources.filter(isSun), sources.filter((source) => !isSun(source))];
    const total = (some: Source[], point: THREE.Vector3, most: number) => rank(some, point, most).on.reduce((sum, { gives }) => sum + gives, 0);
    const byStrength = lamps.sort((a, b) => b.intensity - a.intensity);
    const metered = byStrength.filter((_, i) => i % Math.ceil(lamps.length / METERED_LAMPS) === 0);
    const fromLamps = Math.max(0, ...metered.map((lamp) => total(lamps, litPoint(lamp, scenery) ?? start, MOST_ON.PointLight)));
    const fromSuns = total(suns, start, MOST_ON.DirectionalLight);
    Object.assign(this.#exposure, { suns: Math.min(1, FULL_LIGHT / fromSuns), lamps: Math.min(1, FULL_LIGHT / fromLamps) });
    this.brightness = Math.min(1, Math.max(fromSuns, fromLamps) / FULL_LIGHT);
    this.#choose(world, start);
  }

  /**
   * It goes by where things were last drawn.
   * @internal
   */
  update(world: THREE.Object3D, camera: THREE.Camera): void {
    if (this.#sources.size > 0) this.#choose(world, positionOf(camera));
  }

  #choose(world: THREE.Object3D, viewer: THREE.Vector3): void {
    const shown = [...this.#sources].filter((source) => this.#isShown(source, world));
    for (const { light } of this.#sources) light.visible = false;
    for (const [type, most] of Object.entries(MOST_ON)) {
      const { on, next } = rank(shown.filter(({ light }) => light.type === type), viewer, most);
      for (const { source, gives } of on) {
        // One that is about to give way to the next has faded out by then.
        const lead = Math.min(next, on[0].gives - next) / 2;
        const share = lead > 0 ? Math.min(1, (gives - next) / lead) : 1;
        Object.assign(source.light, { visible: true, intensity: share * source.intensity * this.#exposure[isSun(source) ? 'suns' : 'lamps'] });
      }
    }
  }

  #isShown(source: Source, world: THREE.Object3D): boolean {
    let [above, visible] = [source.light.parent, true];
    for (; above && above !== world; above = above.parent) visible &&= above.visible;
    if (above) source.placed = true;
    else if (source.placed) this.#sources.delete(source);
    return visible && above === world;
  }
}
