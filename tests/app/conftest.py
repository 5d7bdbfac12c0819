import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


@pytest.fixture
def window(qtbot):
    """The main window, shown and active, so that shortcuts work."""
    from app.window import MainWindow

    shown = MainWindow()
    shown.setWindowState(Qt.WindowState.WindowNoState)
    shown.resize(1366, 738)
    with qtbot.waitActive(shown):
        shown.show()
        shown.activateWindow()
    yield shown
    shown.shut_down()
    shown.hide()
    shown.deleteLater()
    QApplication.sendPostedEvents(shown, QEvent.Type.DeferredDelete)


@pytest.fixture
def press(window):
    """Presses keys, such as "Ctrl+S", as the keyboard would: shortcuts first, then the focused widget."""

    def send(*keys):
        for key in keys:
            QTest.keySequence(window.windowHandle(), QKeySequence(key))

    return send
