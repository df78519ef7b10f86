"""The address to give a platform."""

from studies.models import Study
from studies.platforms import Platform


def recruiting_link(study: Study, site: str = "", platform: Platform | None = None) -> str:
    """With the placeholders that the platform fills in. A plain link may be posted on another `platform`."""
    recruiter = study.design.recruiter
    preset = platform or recruiter.preset
    renamed = recruiter.id_parameter if preset is recruiter.preset else ""
    names = (renamed or preset.person, preset.assignment, preset.project)
    query = "&".join(f"{name}={blank}" for name, blank in zip(names, preset.placeholders, strict=False))
    return site + study.join_path + (f"?{query}" if query else "")
