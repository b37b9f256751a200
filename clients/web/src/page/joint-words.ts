// Words for what is done with a joint. Only its labels say what an end means, so without them nothing is open or closed.

import { isPowered, type Joint, type RoomObject } from 'holdfast-client';

/** Templates, in which `{object}` and `{label}` are still to be filled in. */
export interface JointWords {
  /** After "Click to". */
  order: string;
  /** After whoever did it. */
  deed: string;
  /** When nobody did. */
  outcome: string;
  /** On a button. */
  title: string;
  label?: string;
}

type Jointed = Pick<RoomObject, 'min' | 'max'> & { joint: Joint };

// The labels that have a verb. Any other is something that a joint is set to.
const VERBS = new Map([
  ['open', ['open', 'fully opened']],
  ['closed', ['close', 'closed']],
  ['shut', ['shut', 'shut']],
  ['tight', ['tighten', 'tightened']],
  ['loose', ['loosen', 'loosened']],
  ['pressed', ['press', 'pressed']],
]);

// A hinge that is larger than this is a door or a gate, which nobody presses.
export const LARGEST_LEVER = 0.6;

function verbWords([verb, past]: string[], label?: string): JointWords {
  return { order: `${verb} {object}`, deed: `${past} {object}`, outcome: `{object} was ${past}`, title: verb[0].toUpperCase() + verb.slice(1), label };
}

/** The ends between which a click moves it. With no labels, one that goes both ways goes from its rest to the side that `value` is on. */
export function endsOf({ min, max, spring, labels, type }: Joint, value = 0): { rest: number; far: number } {
  if (spring !== undefined) return { rest: spring, far: max - spring >= spring - min ? max : min };
  if (type === 'screw' || (labels?.min && labels.max)) return { rest: min, far: max };
  const rest = Math.min(Math.max(0, min), max);
  return { rest, far: rest === max || value < rest ? min : max };
}

export function labelWords(label: string): JointWords {
  const verb = VERBS.get(label.toLowerCase());
  return verb ? verbWords(verb, label) : { order: 'set {object} to {label}', deed: 'set {object} to {label}', outcome: '{object} is now {label}', title: label, label };
}

export function wordsFor({ joint, min, max }: Jointed, goal: number): JointWords {
  const end = goal === joint.max ? 'max' : goal === joint.min ? 'min' : undefined;
  const label = end && joint.labels?.[end];
  if (label) return labelWords(label);
  if (goal === joint.spring) return { order: 'let {object} go', deed: 'let {object} go back', outcome: '{object} went back', title: 'Rest' };
  if (end && joint.type === 'screw') return verbWords(end === 'max' ? ['loosen', 'loosened'] : ['tighten', 'tightened']);
  const isSmall = Math.hypot(...max.map((each, axis) => each - min[axis])) < LARGEST_LEVER;
  if (joint.spring !== undefined && isSmall) return verbWords(['press', 'pressed']);
  const back = goal === endsOf(joint).rest;
  const way = back ? 'back' : 'as far as it goes';
  return { order: back ? 'move {object} back' : 'move {object}', deed: `moved {object} ${way}`, outcome: `{object} went ${way}`, title: back ? 'Start' : 'End' };
}

/** Fills a template in one pass, so that a name or a label stays text whatever is in it. */
export function say(words: JointWords, which: 'order' | 'deed' | 'outcome', object: string): string {
  return words[which].replace(/{(\w+)}/g, (_, slot) => (slot === 'object' ? object : (words.label ?? '')));
}

/** The label of the stop that it is at, if any. */
export function labelAt({ min, max, labels }: Joint, value: number): string | undefined {
  const near = (max - min) / 100;
  return value - min < near ? labels?.min : max - value < near ? labels?.max : undefined;
}

/** Why fingers cannot move or take it now, if they cannot. */
export function hindranceOf(object: RoomObject): string | undefined {
  const { name, locked, fastened, joint, value } = object;
  if (locked) return `The ${name} is locked`;
  if (fastened) return `The ${name} is fastened`;
  if (isPowered(object)) return `The ${name} is not moved by hand`;
  return joint?.tool?.length && value !== undefined ? `The ${name} needs the ${joint.tool.join(' or the ')}` : undefined;
}

export const tooHeavy = (name: string) => `The ${name} is too heavy to lift. Drag it, or have someone else take hold too`;
