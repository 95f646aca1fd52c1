"""The textbook's environments, an instructor's own, and Gymnasium's."""

from rlbench.contracts.environment import Environment
from rlbench.hookspecs import hookimpl
from rlbench_textbook.modules import modules_of


@hookimpl
def rlbench_environments() -> list[type[Environment]]:
    found = {
        item: None
        for module in modules_of(__name__)
        for item in vars(module).values()
        if isinstance(item, type) and issubclass(item, Environment) and "id" in vars(item)
    }
    return list(found)
