import ngramlab


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return []
