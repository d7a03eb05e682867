<?xml version="1.0" encoding="UTF-8"?>
<!--
  A study with a glazed window. The sun, the sky and the lamps are light groups, so one bake serves for day and night:
  see "kiln relight". Sensors report the lux on the desk and at the back of the room.
-->
<scene name="daylight" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../schema/kiln.xsd">
  <bake texel-size="0.015"/>
  <camera position="3.7 1.45 4.7" look-at="1.3 0.9 1.2" fov="57" exposure="0.3" width="960" height="640"/>

  <material id="plaster" color="0.8 0.79 0.76"/>
  <material id="oak" color="0.5 0.36 0.22"/>
  <material id="walnut" color="#6b4a33"/>
  <material id="paint" color="0.85"/>
  <material id="wool" color="#b9c2bd"/>
  <material id="clay" color="#c4664a"/>
  <material id="steel" color="0.08"/>
  <material id="glass" color="0.8" transmission="0.9" two-sided="true"/>
  <material id="globe" color="0.5" emission="2400 1800 1100" light-group="lamps"/>

  <box id="floor" material="oak" min="-0.2 -0.2 -0.2" max="4.2 0 5.2"/>
  <box id="ceiling" material="plaster" min="-0.2 2.7 -0.2" max="4.2 2.9 5.2"/>
  <box id="north-wall" material="plaster" min="-0.2 0 -0.2" max="4.2 2.7 0"/>
  <box id="south-wall" material="plaster" min="-0.2 0 5" max="4.2 2.7 5.2"/>
  <box id="east-wall" material="plaster" min="4 0 0" max="4.2 2.7 5"/>

  <!-- The west wall is four boxes around the window. -->
  <box material="plaster" min="-0.2 0 0" max="0 2.7 1.2"/>
  <box material="plaster" min="-0.2 0 3.3" max="0 2.7 5"/>
  <box material="plaster" min="-0.2 0 1.2" max="0 0.8 3.3"/>
  <box material="plaster" min="-0.2 2.3 1.2" max="0 2.7 3.3"/>
  <quad id="pane" material="glass" lightmap="false" points="-0.12 0.8 3.3, -0.12 0.8 1.2, -0.12 2.3 1.2, -0.12 2.3 3.3"/>
  <box id="sill" material="paint" min="-0.15 0.78 1.15" max="0.06 0.82 3.35"/>
  <box material="paint" min="-0.15 0.82 1.88" max="-0.09 2.3 1.92"/>
  <box material="paint" min="-0.15 0.82 2.58" max="-0.09 2.3 2.62"/>
  <box material="paint" min="-0.145 1.78 1.2" max="-0.095 1.82 3.3"/>

  <group id="desk" translate="1.5 0 0.45">
    <box id="desk-top" material="walnut" min="-0.8 0.71 -0.38" max="0.8 0.75 0.38"/>
    <cylinder material="steel" center="-0.73 0.355 -0.31" radius="0.02" height="0.71"/>
    <cylinder material="steel" center="0.73 0.355 -0.31" radius="0.02" height="0.71"/>
    <cylinder material="steel" center="-0.73 0.355 0.31" radius="0.02" height="0.71"/>
    <cylinder material="steel" center="0.73 0.355 0.31" radius="0.02" height="0.71"/>
    <box id="book" material="clay" min="-0.14 0.75 -0.1" max="0.14 0.79 0.1" rotate="0 20 0" translate="0.35 0 0.05"/>
    <cylinder material="steel" center="-0.55 0.85 -0.15" radius="0.03" height="0.2"/>
    <sphere id="globe" material="globe" center="-0.55 1.05 -0.15" radius="0.11"/>
    <sensor id="desk" position="0 0.76 0" normal="0 1 0"/>
  </group>
  <cylinder id="stool" material="clay" center="1.45 0.235 1.25" radius="0.2" height="0.45"/>
  <cylinder id="rug" material="wool" center="1.9 0.005 2.1" radius="1.15" height="0.01"/>
  <box id="shelf" material="walnut" min="2.6 1.45 0" max="3.7 1.49 0.22"/>
  <box id="picture" material="clay" min="1.2 1.4 0" max="2 2 0.03"/>

  <sun direction="1 -0.75 -0.12" irradiance="20000 18000 15000" angle="0.53" light-group="sun"/>
  <sky radiance="3000 3800 5200" light-group="sky"/>
  <spot-light id="downlight" position="3.15 2.65 0.45" direction="0 -1 -0.25" intensity="2400 1800 1100" radius="0.03"
    inner-angle="20" outer-angle="45" light-group="lamps"/>

  <sensor id="back-of-room" position="3.6 0.76 4.5" normal="0 1 0"/>
</scene>
