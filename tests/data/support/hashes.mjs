// Has the server restate every input, and counts the hashes that differ from the predicted ones.

import { Solver } from '../../../clients/js/dist/predict/solver.js';

export const hashes = { compared: 0, different: 0 };
const { frame, receive } = Solver.prototype;
Object.assign(Solver.prototype, {
  frame(given, ...rest) {
    return frame.call(this, { ...given, restate: true }, ...rest);
  },
  receive(packed) {
    const result = receive.call(this, packed);
    const [{ you }, { predicted_hash: own, restated_hash: servers }] = result;
    if (you.seq > 0 && servers !== undefined) hashes.compared++;
    if (you.seq > 0 && own !== servers) hashes.different++;
    return result;
  },
});
