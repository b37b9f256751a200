// A pulse in a controller when its hand meets something, and a firmer one when it takes hold or a joint stops.

import { controllerOf, type Room, type Side } from 'holdfast-client';
import type { WebXRManager } from 'three';

type Pulse = readonly [strength: number, milliseconds: number];
const TOUCH: Pulse = [0.35, 20];
const GRAB: Pulse = [0.6, 35];
const KNOCK: Pulse = [1, 60];

/** Headsets have `pulse`, which TypeScript's DOM types leave out, or else the gamepad standard's effects. */
interface Actuators {
  hapticActuators?: readonly { pulse?(strength: number, milliseconds: number): Promise<boolean> }[];
  vibrationActuator?: GamepadHapticActuator | null;
}

function play({ hapticActuators, vibrationActuator }: Actuators, [strength, duration]: Pulse): Promise<unknown> | undefined {
  const actuator = hapticActuators?.[0];
  if (actuator?.pulse) return actuator.pulse(strength, duration);
  return vibrationActuator?.playEffect('dual-rumble', { duration, strongMagnitude: strength, weakMagnitude: strength });
}

export function pulseOnContact(room: Room, xr: WebXRManager): void {
  const pulse = (side: Side, kind: Pulse) => {
    const session = xr.getSession();
    const source = session && controllerOf(session, side);
    // A motor that refuses is no reason to disturb the user.
    if (source?.gamepad) play(source.gamepad, kind)?.catch(() => undefined);
  };
  room.on('touch', ({ hand }) => pulse(hand, TOUCH));
  room.on('grab', ({ user, hand }) => user === room.id && pulse(hand, GRAB));
  for (const kind of ['stop', 'socket'] as const) room.on(kind, ({ user, hand }) => user === room.id && hand && pulse(hand, KNOCK));
}
