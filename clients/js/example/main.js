// A shared room in a three.js page. docs/sdk.md says how to run it.

import { connect, roomUrl } from 'holdfast-client';
import { World } from 'holdfast-client/three';
import * as THREE from 'three';
import { VRButton } from 'three/addons/webxr/VRButton.js';

const renderer = new THREE.WebGLRenderer({ antialias: true });
const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 0.05);
camera.position.y = 1.6;
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement, VRButton.createButton(renderer, { optionalFeatures: ['hand-tracking'] }));

const server = new URLSearchParams(location.search).get('server') ?? 'http://127.0.0.1:7440';
const room = await connect(roomUrl('lobby', server), { name: 'Example' });
const world = await World.load(room, renderer, camera);
const scene = new THREE.Scene().add(world, new THREE.HemisphereLight('white', 'tan', 3));

// In a headset the thumbsticks walk and turn. Elsewhere, the arrow keys do.
const keys = new Set();
addEventListener('keydown', ({ key }) => keys.add(key));
addEventListener('keyup', ({ key }) => keys.delete(key));

function arrows(seconds) {
  const speed = 1.5 * (keys.has('ArrowUp') - keys.has('ArrowDown'));
  const { x, z } = camera.getWorldDirection(new THREE.Vector3());
  return { move: [speed * x, speed * z], turn: 1.5 * seconds * (keys.has('ArrowLeft') - keys.has('ArrowRight')) };
}

let last;
renderer.setAnimationLoop((time, frame) => {
  world.update(frame, frame ? {} : arrows((time - (last ?? time)) / 1000));
  last = time;
  renderer.render(scene, camera);
});
