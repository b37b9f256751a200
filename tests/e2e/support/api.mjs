// Calls the HTTP API, and holds every answer to docs/openapi.json.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';

import Ajv from 'ajv/dist/2020.js';

export const SPECIFICATION = JSON.parse(readFileSync(new URL('../../../docs/openapi.json', import.meta.url)));

export const OPERATIONS = Object.entries(SPECIFICATION.paths).flatMap(([path, item]) =>
  Object.entries(item).filter(([key]) => key !== 'parameters').map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })));

const checked = new Set();

/** The successes that are described and that no call so far has had, each as 'GET /api/rooms/{room} 200'. */
export const unseenSuccesses = () => OPERATIONS
  .flatMap(({ method, path, responses }) => Object.keys(responses).filter((status) => status < 300).map((status) => `${method} ${path} ${status}`))
  .filter((answer) => !checked.has(answer));

const ajv = new Ajv({ strict: false, validateSchema: false }).addSchema(SPECIFICATION, 'api');
const lookUp = (pointer) => pointer.split('/').slice(1).reduce((part, key) => part?.[key.replaceAll('~1', '/')], SPECIFICATION);

/** Follows a reference, if that is what is there. */
export const resolved = (part) => (part.$ref ? lookUp(part.$ref) : part);

function assertFits(pointer, value) {
  const validate = ajv.getSchema(`api${encodeURI(pointer)}/schema`);
  assert.ok(validate(value), `${JSON.stringify(value)} does not fit ${pointer}: ${ajv.errorsText(validate.errors)}`);
}

function check(method, path, sent, answer) {
  const template = Object.keys(SPECIFICATION.paths).find((each) => new RegExp(`^${each.replace(/{\w+}/g, '[^/]*')}$`).test(path.split('?')[0]));
  const operation = `#/paths/${template?.replaceAll('/', '~1')}/${method.toLowerCase()}`;
  let response = `${operation}/responses/${answer.status}`;
  if (!lookUp(operation)) {
    assert.equal(answer.status, template ? 405 : 404, `${method} ${path} is not described`);
    response = `#/components/responses/${template ? 'BadMethod' : 'NotFound'}`;
  }
  assert.ok(lookUp(response), `${method} ${path} is not described as giving ${answer.status}: ${answer.text}`);
  response = lookUp(response).$ref ?? response;
  const type = answer.headers['content-type']?.split(';')[0];
  assert.deepEqual(Object.keys(lookUp(response).content ?? {}), type ? [type] : []);
  if (type) assertFits(`${response}/content/${type.replace('/', '~1')}`, answer.body);
  if (sent && answer.status < 300) assertFits(`${operation}/requestBody/content/application~1json`, sent);
  checked.add(`${method} ${template} ${answer.status}`);
}

/**
 * A function `(method, path, body, headers)` that resolves to `{status, headers, body, text, bytes}`. The
 * path is below /api, and a body that is a string or a Buffer goes as it is.
 */
export function apiOf(server, token) {
  return async (method, path, body, headers = {}) => {
    const json = typeof body === 'object' && !Buffer.isBuffer(body) && body;
    const bytes = json ? JSON.stringify(json) : body;
    const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
    const [response] = await once(request(`${server.url}/api${path}`, { method, headers: all, agent: false }).end(bytes), 'response');
    const chunks = [];
    for await (const chunk of response) chunks.push(chunk);
    const received = Buffer.concat(chunks);
    const text = received.toString();
    const isJson = text && response.headers['content-type'] === 'application/json';
    const answer = { status: response.statusCode, headers: response.headers, text, bytes: received, body: isJson ? JSON.parse(text) : text };
    if (method !== 'OPTIONS' && method !== 'HEAD') check(method, `/api${path}`, json, answer);
    return answer;
  };
}

/** Resolves to the body of an answer that has this status. */
export async function expect(status, call) {
  const answer = await call;
  assert.equal(answer.status, status, answer.text);
  return answer.body;
}

export async function assertRefused(call, status, code, cause = /./) {
  const { error } = await expect(status, call);
  assert.equal(error.code, code);
  assert.match(error.message, cause);
}

export const named = (list, name) => list.find((each) => each.name === name);
