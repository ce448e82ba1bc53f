"""A file's societies as models, checked for their form but not for reachability."""

from dirichlet_cli.core.job import Input, Run, no_progress, run_job
from dirichlet_cli.society.models import Society
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.rows import read_rows
from dirichlet_cli.tables.source import Source


def load(given: Input, options: Options) -> Run[Society]:
    def job(source: Source, run: Run[Society]) -> None:
        for account, rows in read_rows(source, options, run, no_progress):
            heading, weighting = account.heading, account.weighting or "agents"
            labels = heading.outcomes.labels
            prior = heading.known_prior and heading.known_prior.values
            society = {
                "question": account.question,
                "outcomes": labels,
                "prior": prior,
                "scale": heading.scale,
                "types": [
                    {"name": row.name, weighting: row.stated_weight, "p": row.p, "b": row.b} for row in rows
                ],
            }
            run.results.append(Society.model_validate(society))

    return run_job(given, options.encoding, job)
