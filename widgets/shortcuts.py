"""A searchable list of commands and their keys."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QDialog, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from widgets.controls import column, text_label
from widgets.style import colour, font


class ShortcutList(QDialog):
    def __init__(self, groups: Mapping[str, Sequence[tuple[str, str, str]]], parent: QWidget) -> None:
        """Each group has rows of a title, its keys, and further words to be found by."""
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        self.search = QLineEdit(placeholderText="Search for a command or a key", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self._nothing = text_label("No command matches. Try fewer words.", "muted")
        self._nothing.hide()
        self._tree = QTreeWidget(columnCount=2)
        self._tree.setHeaderHidden(True)
        self._tree.setIndentation(0)
        self._tree.header().setStretchLastSection(False)
        self._tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._rows: dict[QTreeWidgetItem, list[tuple[QTreeWidgetItem, str]]] = {}
        for name, rows in groups.items():
            group = QTreeWidgetItem(self._tree, [name])
            group.setFont(0, font(14, bold=True))
            self._rows[group] = []
            for title, keys, words in rows:
                item = QTreeWidgetItem(group, [title, keys])
                item.setForeground(1, colour("accent"))
                self._rows[group].append((item, f"{name} {title} {keys} {words}".casefold()))
        self._tree.expandAll()
        self.setLayout(column(self.search, self._nothing, self._tree, margin=14, spacing=10))
        self.resize(620, 600)

    def listed(self) -> list[tuple[str, str]]:
        return [(item.text(0), item.text(1)) for rows in self._rows.values() for item, _ in rows if not item.isHidden()]

    def _filter(self, query: str) -> None:
        for group, rows in self._rows.items():
            for item, text in rows:
                item.setHidden(not all(word in text for word in query.casefold().split()))
            group.setHidden(all(item.isHidden() for item, _ in rows))
        self._nothing.setVisible(not self.listed())
