export const CONFIG_FILE = '.patchjury.json';
