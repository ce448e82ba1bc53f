"""Tables, saved as users save them."""

import openpyxl


def rows_of(text):
    def typed(cell):
        try:
            return float(cell)
        except ValueError:
            return cell or None

    return [[typed(cell) for cell in line.split(",")] for line in text.splitlines()]


def workbook(path, change=None, **sheets):
    """Each sheet is given as CSV text or as rows. `change` may then edit the first."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows_of(rows) if isinstance(rows, str) else rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    book.save(path)
    return path


def saved(path, text):
    path.write_text(text, encoding="utf-8")
    return path
