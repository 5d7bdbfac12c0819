"""Which of a teacher's classes are taught, and under what names."""

from collections import Counter
from collections.abc import Sequence

from core.dataset import Dataset
from core.errors import UserError
from training.coco_classes import COCO_CLASSES

Syllabus = dict[str, list[str]]  # A label, and the teacher's classes that count as it.

PEOPLE_AND_VEHICLES = ("person", "bicycle", "motorcycle", "car", "bus", "truck")
FEWEST_EXAMPLES = 20  # Boxes that differ from each other.
SPELLINGS = {"motorbike": "motorcycle", "aeroplane": "airplane", "sofa": "couch"}  # VOC's, and COCO's.


def syllabus(teacher: Sequence[str], student: Sequence[str], wanted: Sequence[str] = ()) -> Syllabus:
    """By default all that the teacher knows; but a general one sees skis and handbags in every street."""
    known = {_key(name): name for name in teacher}
    spelt = known | {_key(name): name for name in (*wanted, *student)}
    if unknown := [name for name in wanted if _key(name) not in known]:
        raise UserError(f"the teacher does not know “{unknown[0]}”; it knows {', '.join(teacher)}")
    keys = [_key(name) for name in wanted]
    if not keys and len(known) >= len(COCO_CLASSES):
        keys = [key for key in PEOPLE_AND_VEHICLES if key in known]
        if "truck" in keys and "car" in keys and "truck" not in map(_key, student):
            keys.remove("truck")
    lessons = {spelt[key]: [known[key]] for key in keys or known}
    # Vans are trucks as often as cars to such a teacher, and left unlabelled they would be taught as background.
    if "truck" in known and "car" in keys and "truck" not in keys:
        lessons[spelt["car"]].append(known["truck"])
    return lessons


def worth_training(dataset: Dataset, student: Sequence[str]) -> tuple[str, ...]:
    """Two parked cars in every frame would teach that nothing else is a car, so the student keeps what it knew."""
    examples = Counter(label for label, _ in {(a.label, a.box) for each in dataset.samples for a in each.annotations})
    varied = tuple(name for name in dataset.classes if examples[name] >= FEWEST_EXAMPLES or name not in student)
    return varied or dataset.classes


def _key(name: str) -> str:
    return SPELLINGS.get(name.casefold(), name.casefold())
