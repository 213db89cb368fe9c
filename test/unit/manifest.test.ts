import { expect, test } from 'vitest';
import { contributes } from '../../package.json';

test('every setting is described, and none can be set by a repository', () => {
  for (const [name, setting] of Object.entries<Record<string, unknown>>(contributes.configuration.properties)) {
    expect(setting.description ?? setting.markdownDescription, name).toBeTruthy();
    expect(['application', 'machine'], name).toContain(setting.scope);
  }
});

test('menus, welcome views and the walkthrough name only commands that exist', () => {
  const { menus, viewsWelcome, walkthroughs, commands } = contributes;
  const named = JSON.stringify([menus, viewsWelcome, walkthroughs]).matchAll(/command(?::|":")(patchjury\.\w+)/gi);
  expect(commands.map(({ command }) => command)).toEqual(expect.arrayContaining([...named].map(([, name]) => name)));
});

test('the palette has at most 30 commands', () => {
  const hidden = contributes.menus.commandPalette.filter(({ when }) => when === 'false');
  expect(contributes.commands.length - hidden.length).toBeLessThanOrEqual(30);
});
