<?xml version="1.0" encoding="UTF-8"?>
<!-- Objects cast shadows on a wall. The warm lamp is a point, so its shadows are sharp; the blue one is wide. -->
<scene name="shadows" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../schema/kiln.xsd">
  <bake texel-size="0.01"/>
  <camera position="0.7 1.3 4.1" look-at="0.2 0.82 0.3" fov="41" width="960" height="600"/>

  <material id="plaster" color="0.8 0.79 0.76"/>
  <material id="boards" color="0.45 0.33 0.22"/>
  <material id="coral" color="#d9654b"/>
  <material id="teal" color="#3f9a9c"/>
  <material id="brass" color="#e0b44c" two-sided="true"/>
  <material id="walnut" color="#6b4a33"/>

  <room id="room" material="plaster" min="-2.6 -0.02 0" max="2.6 2.8 4.2"/>
  <box id="floor" material="boards" min="-2.6 -0.02 0" max="2.6 0 4.2"/>

  <group translate="-0.85 0 1.1">
    <cylinder id="column" material="plaster" center="0 0.35 0" radius="0.15" height="0.7"/>
    <sphere id="ball" material="coral" center="0 0.92 0" radius="0.22"/>
  </group>

  <group translate="0 0 1" rotate="0 -12 0">
    <cylinder id="foot" material="walnut" center="0 0.02 0" radius="0.16" height="0.04"/>
    <cylinder id="pole" material="walnut" center="0 0.5 0" radius="0.012" height="0.96"/>
    <polygon id="star" material="brass" translate="0 1.1 0" scale="0.3"
      points="0 1 0, -0.235 0.324 0, -0.951 0.309 0, -0.38 -0.124 0, -0.588 -0.809 0,
              0 -0.4 0, 0.588 -0.809 0, 0.38 -0.124 0, 0.951 0.309 0, 0.235 0.324 0"/>
  </group>

  <group translate="0.85 0 1.05" rotate="0 -30 0">
    <box id="seat" material="teal" min="-0.22 0.43 -0.22" max="0.22 0.47 0.22"/>
    <box material="teal" min="-0.22 0 0.18" max="-0.18 0.43 0.22"/>
    <box material="teal" min="0.18 0 0.18" max="0.22 0.43 0.22"/>
    <box material="teal" min="-0.221 0 -0.221" max="-0.18 0.98 -0.18"/>
    <box material="teal" min="0.18 0 -0.221" max="0.221 0.98 -0.18"/>
    <box material="teal" min="-0.18 0.89 -0.21" max="0.18 0.96 -0.19"/>
    <box material="teal" min="-0.18 0.74 -0.21" max="0.18 0.8 -0.19"/>
    <box material="teal" min="-0.18 0.59 -0.21" max="0.18 0.65 -0.19"/>
  </group>

  <spot-light id="warm" position="-0.7 0.45 3.3" direction="0.25 0.2 -1" intensity="900 680 440"
    inner-angle="25" outer-angle="48"/>
  <point-light id="blue" position="2.1 1.7 2.6" intensity="25 45 90" radius="0.3"/>
</scene>
