// What every tab of the panel works with.

import type { Room } from 'holdfast-client';
import type { World } from 'holdfast-client/three';
import type { Viewpoint } from '../observer/viewpoint.js';
import type { Address } from '../page/address.js';
import type { Scenes } from '../scenes/scenes.js';
import type { Api } from './api.js';
import type { Markers } from './markers.js';
import type { Picker } from './picker.js';

export interface PanelServices {
  room: Room;
  world: World;
  viewpoint: Viewpoint;
  address: Address;
  api: Api;
  scenes: Scenes;
  picker: Picker;
  markers: Markers;
  /** The ids of the machines that stand where something stopped them. */
  blocked: Pick<ReadonlySet<number>, 'has'>;
  /** What tabs keep while they are not shown. */
  memory: Map<string, unknown>;
}

export interface Question {
  title: string;
  consequence: string;
  /** On the button that goes ahead. */
  verb: string;
  /** The label of a checkbox. */
  option?: string;
}

/** Resolves to what to tell the instructor, if anything. */
type Work = () => Promise<string | void>;

export interface PanelContext extends PanelServices {
  /** Does something, and shows how it went. `what` goes after "Cannot". */
  attempt: (what: string, work: Work) => void;
  /** The same, once the instructor has agreed. */
  confirm: (question: Question, what: string, work: (option: boolean) => ReturnType<Work>) => void;
}
