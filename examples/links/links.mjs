/** Puts the site's base in front of a link, unless the link is already under it. */
export function withBase(link, base) {
  if (link.startsWith(base)) return link;
  return base + link;
}

/** The links of a menu, as the browser must request them. */
export function menuLinks(items, base) {
  return items.map((item) => withBase(item.link, base));
}
