// Tells the user that the room's scene has changed, or is not the one that their link asks for.

import type { HoldfastError, Room } from 'holdfast-client';
import type { World } from 'holdfast-client/three';
import type { Address } from './address.js';
import { element, write } from './dom.js';
import type { Hud } from './hud.js';

const LOADING = 'The scene has changed. Loading the new one…';

/** It stays until it is dismissed: whoever misses it would train in the wrong building. */
export function showOtherScene(room: Room, address: Address, { message }: HoldfastError): void {
  const [banner, link, wanted] = [element('other-scene'), element<HTMLAnchorElement>('other-scene-link'), address.options.scene ?? ''];
  const known = message.endsWith(`, not "${wanted}"`);
  const cause = known ? `Your link asks for "${wanted}"` : `Your link asks for "${wanted}", which this server does not have`;
  // A token for one room opens no other.
  const mayOpen = known && address.anyRoom;
  write('other-scene-text', `This room shows the scene "${room.sceneName}". ${cause}.${mayOpen ? '' : ' Check the link that you were given.'}`);
  link.hidden = !mayOpen;
  link.href = address.page('', { room: `${wanted.replace(/[^\w-]+/g, '-').slice(0, 50)}-${Date.now().toString(36)}`, scene: wanted }).href;
  write('other-scene-link', `Open "${wanted}" in a new room`);
  banner.hidden = false;
  element('other-scene-close').addEventListener('click', () => (banner.hidden = true));
  room.on('scene_changed', () => (banner.hidden = true));
}

export function noticeSceneChanges(world: World, hud: Hud): void {
  const { room } = world;
  // The same scene is loaded again when the user tries again for a mesh.
  let changed = false;
  room.on('scene_changed', () => ([changed, hud.warning] = [true, LOADING]));
  world.addEventListener('scene_loaded', () => {
    if (!changed) return;
    changed = false;
    if (hud.warning === LOADING) hud.warning = '';
    hud.notify(`The scene has changed: this is the latest "${room.sceneName}"`);
  });
}
