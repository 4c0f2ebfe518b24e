<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mealybug">
    <comment>Mealybug document</comment>
    <sub-class-of type="text/plain"/>
    <icon name="mealybug"/>
    <glob pattern="*.mbug"/>
  </mime-type>
  <mime-type type="application/x-jflap">
    <comment>JFLAP automaton</comment>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.jff"/>
  </mime-type>
</mime-info>
