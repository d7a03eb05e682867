<?xml version="1.0" encoding="UTF-8"?>
<!--
  A lamp stands low on the floor, behind a corner. It lights the ceiling directly, so the corner's shadow there is hard.
  It faces upward, so the floor gets only what the walls and ceiling bounce, and the shadow there is soft.
-->
<scene name="corner" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../schema/kiln.xsd">
  <bake texel-size="0.015"/>
  <camera position="1.5 1.3 5.2" look-at="1.2 1.35 0" fov="62" width="960" height="720"/>

  <material id="plaster" color="0.6 0.6 0.6"/>
  <material id="clay" color="0.7 0.36 0.22"/>
  <material id="casing" color="0.1"/>
  <material id="lamp" color="0" emission="600000 550000 470000"/>

  <room id="hall" material="plaster" min="0 0 0" max="5 2.6 6"/>
  <box id="corner" material="plaster" min="2.3 0 2" max="5 2.6 6"/>
  <box id="bench" material="clay" min="0 0 0.8" max="0.45 0.45 2.6"/>

  <group translate="3.7 0 1">
    <cylinder id="casing" material="casing" center="0 0.02 0" radius="0.05" height="0.04"/>
    <disk id="lamp" material="lamp" center="0 0.042 0" radius="0.02"/>
  </group>
</scene>
