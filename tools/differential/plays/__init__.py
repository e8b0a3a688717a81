"""Generated projects: playbooks, roles, inventories and settings, compared by their transcripts."""
from __future__ import annotations

from core.programs import ask_gplay
from core.session import Session

from .dice import Dice
from .playbooks import generate
from .project import Project
from .shrink import shrink
from .warm import WarmAnsible


def compare(session: Session) -> None:
    numbers = [int(number) for number in session.only] or range(session.count)
    with WarmAnsible(session) as ansible:

        def is_unlisted(project: Project) -> bool:
            case = project.case()
            wanted, got = ansible.ask(project), ask_gplay(session, case)
            return wanted != got and not session.listed_as(case.text(), "\n".join(wanted), "\n".join(got))

        for number in numbers:
            project = generate(Dice(session.random(number)))
            if session.shrink and is_unlisted(project):
                project = shrink(project, is_unlisted)
            case = project.case()
            wanted, got = ansible.ask(project), ask_gplay(session, case)
            if wanted == got:
                session.agree()
            elif entry := session.listed_as(case.text(), "\n".join(wanted), "\n".join(got)):
                session.accept(entry)
            else:
                session.report(str(number), wanted, got, case)
