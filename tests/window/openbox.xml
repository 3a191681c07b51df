<?xml version="1.0" encoding="UTF-8"?>
<!-- The window manager's settings for the window tests. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <keyboard>
    <!-- The first key from xdotool changes the keymap. A shortcut pressed during a rebind is lost. -->
    <rebindOnMappingNotify>no</rebindOnMappingNotify>
    <keybind key="A-F4">
      <action name="Close"/>
    </keybind>
  </keyboard>
</openbox_config>
