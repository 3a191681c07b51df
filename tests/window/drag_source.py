"""A small window in the top left corner, to drag a file from as from a file manager."""

import sys
from pathlib import Path

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

uri = Path(sys.argv[1]).as_uri()
icon = Gtk.Button()
icon.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
icon.drag_source_add_uri_targets()
icon.connect("drag-data-get", lambda _icon, _drag, data, *_: data.set_uris([uri]))
icon.connect("drag-end", Gtk.main_quit)
window = Gtk.Window(type=Gtk.WindowType.POPUP, title="Drag source", child=icon)
window.set_default_size(40, 40)
window.move(0, 0)
window.show_all()
Gtk.main()
