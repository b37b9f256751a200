// How a user is named and coloured, the same for everyone in the room.

import { Color } from 'three';
import type { User } from '../index.js';

// None is yellow, which stands for touching.
const COLORS = ['#2f8fc7', '#23a08c', '#a468cf', '#e5703a', '#d4527a', '#5fa53f', '#6f7de0', '#c2403a'];

export function userColor(id: number): Color {
  return new Color(COLORS[(id - 1) % COLORS.length]);
}

export function userName(user: User | undefined): string {
  return user ? user.name.trim() || `Guest ${user.id}` : 'Someone';
}
