// Tokens and certificates for tests, made with none of the server's code.

import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';

export const SECRET = 'a key that only these tests sign with';

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** A token for `ada` in any room for an hour, but for what `claims` says. */
export function signToken(claims = {}, { key = SECRET, alg = 'HS256', hash = 'sha256', header } = {}) {
  const signed = `${encoded({ alg, typ: 'JWT', ...header })}.${encoded({ room: '*', sub: 'ada', exp: Date.now() / 1000 + 3600, ...claims })}`;
  return `${signed}.${createHmac(hash, key).update(signed).digest('base64url')}`;
}

export const bearing = (token) => ({ headers: { authorization: `Bearer ${token}` } });

export const claimsOf = (token) => JSON.parse(Buffer.from(token.split('.')[1], 'base64url'));

/**
 * Writes a certificate for 127.0.0.1 and its key to `stem`.crt and .key. It is signed by `issuer`,
 * an earlier result, or else by itself.
 */
export function makeCertificate(stem, name, issuer) {
  const [cert, key] = [`${stem}.crt`, `${stem}.key`];
  const args = ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2'];
  args.push('-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert);
  if (issuer) args.push('-CA', issuer.cert, '-CAkey', issuer.key);
  execFileSync('openssl', args, { stdio: 'pipe' });
  return { cert, key, pem: readFileSync(cert, 'utf8') };
}
