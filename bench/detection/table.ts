export const row = (cells: (string | number)[]): void => console.log(`| ${cells.join(' | ')} |`);
