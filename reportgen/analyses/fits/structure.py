"""What a fitted formula is made of: a regression's model columns, and a tree's nodes."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.formula.design import Design
from reportgen.formula.factors import Factor
from reportgen.formula.variables import Condition
from reportgen.kernels.arrays import Array
from reportgen.models.formula_model import FormulaLearner, FormulaPredictor
from reportgen.models.tree import Tree, TreeRule
from reportgen.results.effects import ModelColumn, TreeNode
from reportgen.results.tables import Results


def model_structure(analysis: Analysis, results: Results) -> Iterator[ModelColumn | TreeNode]:
    for model in analysis.models:
        if not (isinstance(model.learner, FormulaLearner) and isinstance(model.predictor, FormulaPredictor)):
            continue
        if isinstance(model.learner.trainer, Tree) and isinstance(model.predictor.rule, TreeRule):
            yield from model.learner.trainer.nodes(model.name, model.predictor.rule)
        elif model.summary.has_equation:
            yield from _model_columns(model.name, model.predictor.design, model.learner.matrix[0])


def _model_columns(model: str, design: Design, matrix: Array) -> Iterator[ModelColumn]:
    read = [design.roles[term.columns[0]].columns for term in design.terms]
    uses = Counter(column for columns in read for column in columns)
    for term, columns in zip(design.terms, read, strict=True):
        variables = [variable for variable, _ in term.coding]
        is_simple = len(variables) == 1 and bool(term.plain_column or isinstance(variables[0], Factor | Condition))
        for place in term.columns:
            yield ModelColumn(
                model=model,
                term=design.names[place],
                size=np.linalg.norm(matrix[place]) / np.sqrt(matrix.shape[1]),
                has_level=any(isinstance(each, Factor) for each in variables),
                has_condition=any(isinstance(each, Condition) for each in variables),
                is_product=len(variables) > 1,
                stands_alone=is_simple and all(uses[column] == 1 for column in columns),
            )
