import { after } from '../clock.js';
import { HoldfastError } from '../error.js';

export type Token = string | (() => string | Promise<string>);

export async function tokenFrom({ token }: { token?: Token }, timeout: number): Promise<string | undefined> {
  if (typeof token !== 'function') return token;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => (timer = after(timeout, () => reject(new Error(`no answer within ${timeout} s`)))));
  try {
    return await Promise.race([token(), late]);
  } catch (error) {
    throw new HoldfastError('token', `cannot get a token: ${error instanceof Error ? error.message : String(error)}`, true);
  } finally {
    clearTimeout(timer);
  }
}
