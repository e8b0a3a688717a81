"""Generated projects: playbooks, roles, inventories and settings, compared by their transcripts."""
from __future__ import annotations

from core.accepted import Accepted
from core.programs import ask_gplay
from core.session import Session

from .dice import Dice
from .difference import Difference, find_difference
from .playbooks import generate
from .project import Project
from .shrink import shrink
from .warm import WarmAnsible


def compare(session: Session) -> None:
    with WarmAnsible(session) as ansible:
        for number in [int(number) for number in session.only] or range(session.count):
            Comparison(session, ansible).judge(str(number), generate(Dice(session.random(number))))


class Comparison:
    def __init__(self, session: Session, ansible: WarmAnsible) -> None:
        self._session = session
        self._ansible = ansible

    def judge(self, name: str, project: Project) -> None:
        session = self._session
        difference = self._difference(project)
        if not difference:
            session.agree()
        elif entry := self._listed(project, difference):
            session.accept(entry)
        else:
            if session.shrink:
                project = shrink(project, lambda smaller: self._shows(smaller, difference))
            session.report(name, *self._transcripts(project), project.case())

    def _transcripts(self, project: Project) -> tuple[list[str], list[str]]:
        return self._ansible.ask(project), ask_gplay(self._session, project.case())

    def _difference(self, project: Project) -> Difference | None:
        return find_difference(project, *self._transcripts(project))

    def _listed(self, project: Project, difference: Difference, asked: Project | None = None) -> Accepted | None:
        """`asked` is the project as Ansible had it, if an entry has changed that already."""
        texts = difference.given, difference.ansible, difference.gplay
        if entry := self._session.listed_as(*texts):
            return entry
        for entry in self._session.to_be_tried(*texts):
            changed = (asked or project).rewritten(entry.rewritten).mended(entry.mended_by)
            rest = find_difference(project, self._ansible.ask(changed), ask_gplay(self._session, project.case()))
            if rest is None or rest.line > difference.line and self._listed(project, rest, changed):
                return entry
        return None

    def _shows(self, project: Project, original: Difference) -> bool:
        difference = self._difference(project)
        return difference is not None and difference.kind() == original.kind() and not self._listed(project, difference)
