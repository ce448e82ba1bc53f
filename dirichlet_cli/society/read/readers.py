"""Choosing a reader from a file's content."""

from dataclasses import replace

from dirichlet_cli.society.read import csv as csv_reader
from dirichlet_cli.society.read import long_counts
from dirichlet_cli.society.read.json import JsonReader
from dirichlet_cli.society.read.records import COUNTS, REPORTS, FileOptions, Reader
from dirichlet_cli.tables.source import Source
from dirichlet_cli.tables.table import Table


def society_reader(source: Source, options: FileOptions) -> Reader:
    if source.starts_like_json():
        return JsonReader(source, REPORTS, options)
    wanted = "a column b and a column for each outcome, such as p_rain and p_sun"
    table = Table.find(source, lambda names: csv_reader.likeness(names, REPORTS), wanted)
    return csv_reader.CsvReader(table, REPORTS, options)


def counts_reader(source: Source, options: FileOptions) -> Reader:
    options = replace(options, prior_must_agree=False)
    if source.starts_like_json():
        return JsonReader(source, COUNTS, options)
    wanted = "the columns name, outcome and count, or a column for each outcome, such as c_rain and c_sun"
    table = Table.find(
        source, lambda names: max(long_counts.likeness(names), csv_reader.likeness(names, COUNTS)), wanted
    )
    if long_counts.likeness(table.names) == 1:
        return long_counts.LongCountsReader(table, options)
    return csv_reader.CsvReader(table, COUNTS, options)
