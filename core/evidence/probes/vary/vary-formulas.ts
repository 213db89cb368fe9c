import { distinct, isInScope, lent, originOf, placeOf, type Gift } from './donors';
import { filled } from './literals';
import type { Naming } from './naming';
import type { Specimen } from './specimen';
import type { Program, Site } from './statements';
import { offered, swapping, wrapping, type Offer, type Step } from './steps';
import { argumentsOf, calleeOf, isLiteral, isVariable, operandText, type Term } from './terms';

const FORMS = ['-$', '2*$', '$**2', '1/$', '$ + 1', '$/2', '$**-2', '-2*$'];
const LENT = { names: 4, formulas: 5, functions: 8 };

const isCompound = ({ kind }: Term): boolean => kind === 'operation' || kind === 'unary';
const isObject = ({ kind }: Term): boolean => /^(name|call|member|operation|unary|index)$/.test(kind);
const isOutermost = ({ parent }: Term): boolean => !parent || parent.kind === 'binding';

/** Varies objects that a library combines with operators, as it does quantities, vectors, queries or terms of algebra. */
export class Formulas {
  /** What makes the objects that are seen beside an operator. */
  private readonly makers: Set<string>;
  private readonly formulas: Gift[];

  constructor(
    private readonly specimen: Specimen,
    gifts: readonly Gift[],
    private readonly naming: Naming,
    private readonly seed: string,
  ) {
    const operands = gifts.filter(
      ({ term, origin }) =>
        isObject(term) &&
        /^(bi|u)nary_operator$/.test(term.parent?.type ?? '') &&
        !/^(string|list|number)$/.test(origin),
    );
    this.makers = new Set(
      operands.filter(({ origin }) => !specimen.dialect.builtins.has(origin)).map(({ origin }) => singular(origin)),
    );
    this.formulas = gifts.filter(({ term, program }) => this.isFormula(term, program));
  }

  steps(): Step[] {
    const { specimen, formulas } = this;
    if (specimen.dialect.operators.length === 0 || this.makers.size === 0) return [];
    const places = new Set(formulas.map(({ place }) => place));
    return specimen.sites.flatMap((site) => {
      const { term } = site;
      const place = placeOf(term);
      if (isInScope(term) || term.field === 'function') return [];
      if (term.kind === 'number') return places.has(place ?? '') ? this.instead(site) : [];
      if (term === specimen.observed?.term)
        return [...this.views(site), ...this.otherFunctions(site), ...(this.isFormula(term) ? this.around(site) : [])];
      const isValue = place !== undefined || (isOutermost(term) && isCompound(term));
      return [
        ...this.otherFunctions(site),
        ...(isValue && this.isFormula(term) ? [...this.instead(site), ...this.around(site), ...this.typed(site)] : []),
      ];
    });
  }

  private isFormula(term: Term, program: Program = this.specimen.program): boolean {
    return (
      isObject(term) &&
      (term.kind !== 'name' || isVariable(term)) &&
      (isCompound(term) || this.makers.has(singular(originOf(term, program))))
    );
  }

  private some(gifts: readonly Gift[], most: number, { at, term }: Site, distance: number): Offer[] {
    return distinct(gifts, `${this.seed} ${at} ${term.start}`)
      .filter((gift) => gift.term.text !== term.text)
      .slice(0, most)
      .flatMap((gift) => lent(gift, this.specimen, at, distance) ?? []);
  }

  private names(site: Site): Offer[] {
    const isSimple = ({ term, origin }: Gift): boolean => term.kind === 'name' && origin !== 'operation';
    return this.some(this.formulas.filter(isSimple), LENT.names, site, 1.1);
  }

  /** Another operand in its place. */
  private instead(site: Site): Step[] {
    const { specimen } = this;
    const isLeaf = site.term.parts.length === 0;
    const constants = specimen.hinted('member').flatMap(({ value, aim }) => {
      const [holder = '', member = ''] = value.split('.');
      const named = isLeaf ? this.naming.ofName(holder, specimen.program) : undefined;
      return named ? { text: `${named.text}.${member}`, needs: named.needs, aim: aim * 0.4, distance: 1.2 } : [];
    });
    const numbers =
      site.term.kind === 'number' || !isLeaf ? [] : ['0', '1', '-1', '2'].map((text) => ({ text, distance: 1.3 }));
    return offered('operand', site, [
      ...this.names(site),
      ...this.some(this.formulas, LENT.formulas, site, 1.3),
      ...constants,
      ...numbers,
    ]);
  }

  /** More or less around it, another operator, and its operands the other way round. */
  private around(site: Site): Step[] {
    const { at, term } = site;
    const own = operandText(term);
    const withName = (name: Offer): Offer[] =>
      [
        `${own}*${name.text}`,
        `${name.text}/${own}`,
        `${own} + ${name.text}`,
        `${own}**${name.text}`,
        `${name.text} - ${own}`,
      ].map((text) => ({ ...name, text, distance: name.distance + 0.1 }));
    const [left, right] = term.parts;
    const sign = left && right && term.text.slice(left.end - term.start, right.start - term.start).trim();
    const others =
      term.type === 'binary_operator' ? this.specimen.dialect.operators.filter((other) => other !== sign) : [];
    const parts = isCompound(term)
      ? term.parts
      : term.kind === 'call' && term.parent
        ? argumentsOf(term).slice(0, 1)
        : [];
    return [
      ...offered('formula', site, [
        ...FORMS.map((form) => ({ text: filled(form, own), distance: 1.1 })),
        ...this.names(site).slice(0, 2).flatMap(withName),
      ]),
      ...offered(
        'part',
        site,
        parts.filter((part) => !isLiteral(part) && part.kind !== 'entry').map(({ text }) => ({ text, distance: 1.1 })),
      ),
      ...offered(
        'operator',
        site,
        others.map((other) => ({ text: term.parts.map(operandText).join(` ${other} `), distance: 1.2 })),
      ),
      ...(left && right && term.kind === 'operation'
        ? [{ family: 'operator', distance: 1, edits: swapping(at, left, right) }]
        : []),
    ];
  }

  /** It, inside one of the classes that the diffs test for. */
  private typed(site: Site): Step[] {
    const [other = { text: '2', needs: [] }] = this.names(site);
    const offers = this.specimen.hinted('type').flatMap(({ value, aim }) => {
      const { text, needs } = this.naming.ofName(value, this.specimen.program) ?? {};
      if (!text || !needs) return [];
      const alone = { text: `${text}(${site.term.text})`, needs, aim: aim * 0.6, distance: 1.5 };
      return [
        alone,
        { ...alone, text: `${text}(${site.term.text}, ${other.text})`, needs: [...needs, ...(other.needs ?? [])] },
      ];
    });
    return offered('hinted type', site, offers);
  }

  /** The functions that other scripts apply to a formula, at their top or further in. */
  private functions(atTheTop: boolean): Gift[] {
    return this.formulas.flatMap((gift) => {
      const call = gift.term.parent?.parent;
      const callee = call?.kind === 'call' && argumentsOf(call).length === 1 ? calleeOf(call) : undefined;
      return call && callee?.kind === 'name' && isOutermost(call) === atTheTop
        ? { ...gift, term: callee, origin: callee.text }
        : [];
    });
  }

  private otherFunctions(site: Site): Step[] {
    const { at, term } = site;
    const [callee, [only, ...more]] = [calleeOf(term), argumentsOf(term)];
    if (callee?.kind !== 'name' || !only || more.length > 0 || !this.isFormula(only)) return [];
    return offered(
      'function',
      { at, term: callee },
      this.some(this.functions(isOutermost(term)), LENT.functions, site, 1.2),
    );
  }

  /** A formula that is only shown goes through what other scripts put theirs through. */
  private views(site: Site): Step[] {
    if (!this.isFormula(site.term)) return [];
    return this.some(this.functions(true), LENT.functions, site, 0.8).map(({ text, ...rest }) => ({
      family: 'view',
      edits: wrapping(site, `${text}($)`),
      ...rest,
    }));
  }
}

/** A function that makes several is often named after the class of one. */
function singular(name: string): string {
  return name.toLowerCase().replace(/s$/, '');
}
