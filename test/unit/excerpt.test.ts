import { expect, test } from 'vitest';
import { definitionOf } from '../../core/authors/built-in/excerpt';

test('a function whose docstring would fill the room is shown from its code', () => {
  const text = `def style(text):\n    """Styles.\n${'    More words.\n'.repeat(20)}    """\n    return text\n`;
  expect(definitionOf('a.py', text, 1, 24, 100)).toMatchObject({ firstLine: 24, text: '    return text' });
  expect(definitionOf('a.py', text, 1, 24, 1000)).toMatchObject({ firstLine: 1, lastLine: 24 });
});
