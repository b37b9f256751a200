// How a user is named and coloured, the same for everyone in the room.

import type { User } from 'holdfast-client';
import { Color } from 'three';

const COLORS = ['#2f8fc7', '#e5703a', '#43a06a', '#a468cf', '#d9a521', '#d4527a', '#23a5a5', '#6f7de0'];

export function userColor(id: number): Color {
  return new Color(COLORS[(id - 1) % COLORS.length]);
}

export function userName(user: User | undefined): string {
  return user ? user.name.trim() || `Guest ${user.id}` : 'Someone';
}
