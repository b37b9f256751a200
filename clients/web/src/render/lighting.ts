// Light that suits any scene, indoors or out, with nothing authored: a soft sky, and one key light
// whose shadows ignore whatever is above the user's head, so that a ceiling does not darken a room.

import { meshesOf } from 'holdfast-client/three';
import * as THREE from 'three';
import { UP } from '../math.js';

const TOWARD_KEY = new THREE.Vector3(-0.5, 1, 0.38).normalize();
const TOWARD_FILL = new THREE.Vector3(0.8, 0.25, -0.5);
const SKY = new THREE.Color('#e9f1ff');
const GROUND = new THREE.Color('#b5a897');

const STRENGTH = { key: 1.7, fill: 0.45, sky: 2, environment: 0.78 };
// How much of that is left beside a file's own lights at their brightest. Where those do not reach, one must still see.
const BESIDE_OWN_LIGHTS = 0.55;

// Shadows are drawn within this many metres of the user, cast by things from TOP above the feet
// to DEPTH below that.
const SHADOW_RANGE = 9;
const SHADOW_TOP = 2.2;
const SHADOW_DEPTH = 12;
const SHADOW_TEXELS = 2048;
const SHADOW_BLUR_TEXELS = 2.5;

/** Looks along the light, but measures depth straight down, which makes its near plane level. */
class LevelCamera extends THREE.OrthographicCamera {
  override updateProjectionMatrix(): void {
    super.updateProjectionMatrix();
    const scale = -2 / SHADOW_DEPTH;
    const m = this.projectionMatrix.elements;
    [m[6], m[10], m[14]] = [scale * Math.hypot(TOWARD_KEY.x, TOWARD_KEY.z), scale * TOWARD_KEY.y, -1];
    this.projectionMatrixInverse.copy(this.projectionMatrix).invert();
  }
}

/** A panorama that is `colorAt` each height, from -1 straight down to 1 straight up. */
function gradient(colorAt: (height: number) => THREE.Color): THREE.Texture {
  const [width, height] = [128, 64];
  const pixels = new Uint8Array(width * height * 4);
  for (let row = 0; row < height; row++) {
    const rgb = colorAt(-Math.cos((Math.PI * (row + 0.5)) / height)).getHex();
    for (let i = row * width; i < (row + 1) * width; i++) pixels.set([rgb >> 16, rgb >> 8, rgb, 255], 4 * i);
  }
  return Object.assign(new THREE.DataTexture(pixels, width, height), {
    mapping: THREE.EquirectangularReflectionMapping,
    colorSpace: THREE.SRGBColorSpace,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearFilter,
    needsUpdate: true,
  });
}

function backgroundColor(height: number): THREE.Color {
  const horizon = new THREE.Color('#e4edf3');
  return horizon.lerp(new THREE.Color(height > 0 ? '#6fa6dc' : '#8d969c'), Math.abs(height) ** 0.5);
}

function environmentColor(height: number): THREE.Color {
  return GROUND.clone().lerp(SKY, THREE.MathUtils.smoothstep(height, -0.3, 0.4));
}

export class Lighting {
  readonly #key = new THREE.DirectionalLight('#fff3e0');
  readonly #fill = new THREE.DirectionalLight(SKY);
  readonly #lightFrame = new THREE.Quaternion().setFromRotationMatrix(
    new THREE.Matrix4().lookAt(TOWARD_KEY, new THREE.Vector3(), UP),
  );
  /** Stands in for the reflections while those are off. */
  readonly #sky = new THREE.HemisphereLight(SKY, GROUND);
  #panoramas?: { background: THREE.Texture; environment: THREE.Texture };

  constructor(
    private readonly renderer: THREE.WebGLRenderer,
    private readonly root: THREE.Scene,
  ) {
    this.#fill.position.copy(TOWARD_FILL);
    root.add(this.#key, this.#key.target, this.#fill, this.#sky);
    this.dimFor(0);

    const { shadow } = this.#key;
    shadow.camera = new LevelCamera(-SHADOW_RANGE, SHADOW_RANGE, SHADOW_RANGE, -SHADOW_RANGE);
    shadow.mapSize.setScalar(SHADOW_TEXELS);
    shadow.intensity = 0.8;
    shadow.radius = SHADOW_BLUR_TEXELS;
    shadow.bias = -0.003 / SHADOW_DEPTH;
  }

  /** Turns shadows and reflections on or off. */
  set highQuality(highQuality: boolean) {
    const panoramas = highQuality ? (this.#panoramas ??= { background: gradient(backgroundColor), environment: gradient(environmentColor) }) : undefined;
    this.root.background = panoramas?.background ?? backgroundColor(0.2);
    this.root.environment = panoramas?.environment ?? null;
    this.#sky.visible = !highQuality;
    this.renderer.shadowMap.enabled = this.#key.castShadow = highQuality;
  }

  /** Makes way for the scene's own lights, whose `brightness` is from 0 to 1. */
  dimFor(brightness: number): void {
    const share = THREE.MathUtils.lerp(1, BESIDE_OWN_LIGHTS, brightness);
    this.#key.intensity = share * STRENGTH.key;
    this.#fill.intensity = share * STRENGTH.fill;
    this.#sky.intensity = share * STRENGTH.sky;
    this.root.environmentIntensity = share * STRENGTH.environment;
  }

  /** Has the scenery cast and take shadows. */
  shade(scenery: THREE.Object3D): void {
    // Scenery may have no back faces, so both sides cast, offset by slope so as not to shade themselves.
    const caster = new THREE.MeshDepthMaterial({ polygonOffset: true, polygonOffsetFactor: SHADOW_BLUR_TEXELS + 2 });
    for (const mesh of meshesOf(scenery)) {
      const materials = [mesh.material].flat();
      for (const material of materials) material.shadowSide = THREE.DoubleSide;
      mesh.castShadow = !materials.every((material) => material.transparent);
      mesh.receiveShadow = true;
      mesh.customDepthMaterial = caster;
    }
  }

  /** Centres the shadows on the user, in whole texels so that their edges do not crawl. */
  follow(feet: THREE.Vector3): void {
    const texel = (2 * SHADOW_RANGE) / SHADOW_TEXELS;
    const position = this.#key.position.copy(feet).addScaledVector(TOWARD_KEY, SHADOW_TOP / TOWARD_KEY.y);
    position.applyQuaternion(this.#lightFrame.clone().invert()).divideScalar(texel).round().multiplyScalar(texel);
    position.applyQuaternion(this.#lightFrame);
    this.#key.target.position.subVectors(position, TOWARD_KEY);
  }
}
