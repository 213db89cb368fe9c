// Each folder of core imports only from those before it.
const LAYERS = [
  'support',
  'patch',
  'repo',
  'store',
  'inference',
  'llm',
  'checkout',
  'agents',
  'terminal',
  'agreement',
  'locate',
  'evidence',
  'verdict',
  'authors',
  'sources',
  'apply',
  'feedback',
  'case',
  'decisions',
  'workspace',
  'compare',
  'solve',
];

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-circles', {}, { circular: true }),
    forbid('no-unresolved', {}, { couldNotResolve: true, pathNot: '^vscode$' }),
    forbid(
      'core-knows-no-way-in',
      { path: '^(core|lab)/' },
      { path: '^(server|extension)/|^vscode$|vscode-language|commander' },
    ),
    forbid('core-knows-no-lab', { path: '^core/' }, { path: '^lab/' }),
    forbid('server-uses-facades', { path: '^server/' }, { path: '^((core|lab)/(?!index\\.ts)|extension/)|^vscode$' }),
    forbid('only-the-command-line-uses-lab', { path: '^server/(?!cli/)' }, { path: '^lab/' }),
    forbid(
      'extension-uses-the-protocol',
      { path: '^extension/' },
      { path: '^(core/|lab/|server/(?!protocol\\.ts))|onnxruntime' },
    ),
    forbid(
      'page-knows-only-its-sheet',
      { path: '^webview/' },
      { pathNot: '^webview/|^extension/(compare/sheet|ui/plain-text)\\.ts|node_modules/preact/' },
    ),
    forbid(
      'protocol-takes-only-types',
      { path: '^server/protocol' },
      { path: '^core/', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'few-start-processes',
      {
        path: '^(core|lab|server|extension)/',
        pathNot:
          '^core/(repo/git(-process|-delegate)?|repo/jujutsu|checkout/processes|terminal/ripgrep)\\.ts|/probes/javascript/runner/',
      },
      { path: 'child_process' },
    ),
    forbid(
      'core-folders-are-listed',
      { path: `^core/(?!(${LAYERS.join('|')})/|(index|library|jury|requests|engine)\\.ts)` },
      {},
    ),
    ...LAYERS.map((layer, index) =>
      forbid(
        `${layer}-layer`,
        { path: `^core/${layer}/` },
        // Solve alone draws on everything that the engine holds.
        { path: `^core/(?!(${LAYERS.slice(0, index + 1).join('|')})/${layer === 'solve' ? '|engine' : ''})` },
      ),
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['node', 'import', 'require', 'default'] },
  },
};
