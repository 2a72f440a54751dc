// Rewrites a module so that each of its mutants can be switched on while it runs.
import ts from 'typescript';

const { factory, SyntaxKind: Kind } = ts;
const LOGICAL = [Kind.AmpersandAmpersandToken, Kind.BarBarToken];
const COMPARING = [
  ...[Kind.EqualsEqualsEqualsToken, Kind.ExclamationEqualsEqualsToken],
  ...[Kind.LessThanToken, Kind.LessThanEqualsToken, Kind.GreaterThanToken, Kind.GreaterThanEqualsToken],
];

/** What a call becomes when it finds nothing wrong. */
const LENIENT_CALLS = {
  refuse: "{ action: 'pass' }",
  checkPermission: '[]',
  batteryFindings: '[]',
  barToLink: 'undefined',
  unchecked: "{ type: 'prepare' }",
  unflyable: "{ type: 'prepare' }",
  notFlyable: '{ findings: [], usage: {} }',
};

const uses = (node, operators) => ts.isBinaryExpression(node) && operators.includes(node.operatorToken.kind);

function isCondition(node) {
  const { parent } = node;
  if (ts.isParenthesizedExpression(node) || !ts.isExpression(node)) return false;
  if (ts.isIfStatement(parent) ? parent.expression === node : parent.condition === node) return true;
  return (
    uses(parent, LOGICAL) || uses(node, [...LOGICAL, ...COMPARING]) || node.operator === Kind.ExclamationToken
  );
}

/** A condition is forced either way, a check finds nothing, and a call that stands alone is left out. */
function replacementsOf(node) {
  if (!node.parent || !ts.findAncestor(node, ts.isFunctionLike)) return [];
  if (isCondition(node)) return ['true', 'false'];
  if (!ts.isCallExpression(node)) return [];
  return [
    LENIENT_CALLS[node.expression.getText()] ?? (ts.isExpressionStatement(node.parent) ? 'undefined' : []),
  ].flat();
}

function nameOf(node, file, replacement) {
  const owner = ts.findAncestor(node, (each) => each.parent?.kind === Kind.SourceFile);
  const { name } = owner.declarationList?.declarations[0] ?? owner;
  return `${file} ${name.text}: ${node.getText().replace(/\s+/g, ' ')} -> ${replacement}`;
}

/** The result calls `isMutant(name)` wherever it could differ, and first declares its names to `addMutants`. */
export function instrument(code, file) {
  const names = [];
  const transformer = (context) => {
    const visit = (node) =>
      replacementsOf(node).reduce(
        (original, replacement) => {
          let name = nameOf(node, file, replacement);
          while (names.includes(name)) name += "'";
          names.push(name);
          const isOn = factory.createIdentifier(`isMutant(${JSON.stringify(name)})`);
          const mutant = factory.createIdentifier(`(${replacement})`);
          return factory.createConditionalExpression(isOn, undefined, mutant, undefined, original);
        },
        ts.visitEachChild(node, visit, context),
      );
    return (source) => ts.visitEachChild(source, visit, context);
  };
  const { outputText } = ts.transpileModule(code, {
    compilerOptions: {
      target: 'es2023',
      module: 'esnext',
      verbatimModuleSyntax: true,
    },
    transformers: { before: [transformer] },
  });
  return `addMutants(${JSON.stringify(names)});\n${outputText}`;
}
