// Tells the user what happens in the room and to the connection.

import type { Room } from 'holdfast-client';
import type { Hud } from './hud.js';
import { userName } from './identity.js';

export function narrate(room: Room, name: string, hud: Hud): void {
  const announce = (text: string) => {
    hud.notify(text);
    hud.showRoom(name, room.users.size);
  };
  hud.showRoom(name, room.users.size);
  room.on('join', (user) => announce(`${userName(user)} joined`));
  room.on('leave', (user) => announce(`${userName(user)} left`));
  room.on('release', ({ user, object, reason }) => {
    if (user === room.id && reason === 'stuck') hud.notify(`The ${room.objects.get(object)?.name} got stuck`);
  });
  room.on('error', (error) => hud.notify(error.message));
  room.on('close', (cause) => cause && hud.fail(cause));
}
