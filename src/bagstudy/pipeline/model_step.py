"""The step that fits a table's recommended trees to all its rows, and saves them."""

from bagstudy import storage
from bagstudy.measures.case import TableCase
from bagstudy.measures.recommended import recommended
from bagstudy.pipeline import layout, ownership, runner, specs
from bagstudy.scoring import final_fit, model_file
from bagstudy.scoring.description import Description
from bagstudy.scoring.model_record import ModelRecord
from bagstudy.scoring.saved_model import SavedModel
from bagstudy.sources.partition import load_dataset


def fit_model(key: str) -> None:
    """Any earlier model is gone by now: `summarise` withdraws it with the answer that it belonged to."""
    study = specs.read(key).study
    storage.save(layout.model_record(study), _publish(study, storage.load(layout.summary(study))[0]))


def _publish(study: str, case: TableCase) -> ModelRecord:
    basis, model = recommended(case)
    if not (model and (settings := case.learner_of(model).compiled)):
        return ModelRecord(basis)
    dataset = load_dataset(case.source.stored)
    fitter = final_fit.whole_table(dataset, settings, case.source.seed, runner.threads())
    if model.resample:
        forest, noise = final_fit.steady_bag(fitter, case.family, model.resample, model.trees or 0)
    else:
        forest, noise = final_fit.single_tree(fitter), None
    description = Description.of(dataset, case.family, case.source.data.response)
    content = model_file.dumps(SavedModel(description, forest))
    ownership.publish(layout.model(study), content)
    return ModelRecord(basis, model.learner, model.resample, forest.trees, noise, len(content))
