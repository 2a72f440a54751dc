/**
 * Node 20 has no middle tier of compiler. By default it would leave a cycle's code unoptimised for most of a flight,
 * and take more memory as each part's turn came.
 */
export const COMPILER_FLAGS = process.versions.node.startsWith('20.') ? ['--interrupt-budget=1000'] : [];
