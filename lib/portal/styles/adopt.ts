/** A constructed stylesheet needs no `style-src` allowance from the page that it lands in. */
export function adoptStyles(root: Document | ShadowRoot, ...styles: string[]): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles.join(""));
  root.adoptedStyleSheets = [sheet];
}
