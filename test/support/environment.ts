import { mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { leaveParsersUnoptimised } from '../../core/support/v8-flags';

leaveParsersUnoptimised();
const cache = mkdtempSync(join(tmpdir(), 'patchjury-cache-'));
process.on('exit', () => rmSync(cache, { recursive: true, force: true }));

// Tests must not depend on the git settings or the cache of whoever runs them.
Object.assign(process.env, {
  GIT_CONFIG_GLOBAL: process.platform === 'win32' ? 'NUL' : devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
  PATCHJURY_CACHE: cache,
  ORT_DISABLE_TELEMETRY: '1',
});
