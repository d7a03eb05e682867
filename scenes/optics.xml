<?xml version="1.0" encoding="UTF-8"?>
<!-- A stained window throws its picture. Sunlight from a second one meets a glass ball and a brass vase. -->
<scene name="optics" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../schema/kiln.xsd">
  <bake texel-size="0.02"/>
  <material id="plaster" color="0.75 0.72 0.68"/>
  <material id="stone" color="0.45"/>
  <material id="stained" texture="stained-glass.png" transmission="0.9"/>
  <material id="glass" transmission="1" ior="1.5"/>
  <material id="silver" mirror="0.92"/>
  <material id="brass" mirror="0.9 0.7 0.35"/>

  <quad id="floor" material="stone" texel-scale="2" points="-2.5 0 -2, -2.5 0 2, 2.5 0 2, 2.5 0 -2"/>
  <group id="walls">
    <quad material="plaster" points="-2.5 3 -2, 2.5 3 -2, 2.5 3 2, -2.5 3 2"/>
    <quad material="plaster" points="-2.5 0 -2, -2.5 3 -2, -2.5 3 2, -2.5 0 2"/>
    <quad material="plaster" points="2.5 0 -2, 2.5 0 2, 2.5 3 2, 2.5 3 -2"/>
    <quad material="plaster" points="-2.5 0 2, -2.5 3 2, 2.5 3 2, 2.5 0 2"/>
    <!-- The far wall, around its two windows. -->
    <quad material="plaster" points="-2.5 0 -2, 2.5 0 -2, 2.5 0.7 -2, -2.5 0.7 -2"/>
    <quad material="plaster" points="-2.5 2.5 -2, 2.5 2.5 -2, 2.5 3 -2, -2.5 3 -2"/>
    <quad material="plaster" points="-2.5 0.7 -2, -2 0.7 -2, -2 2.5 -2, -2.5 2.5 -2"/>
    <quad material="plaster" points="-0.65 0.7 -2, 0 0.7 -2, 0 2.5 -2, -0.65 2.5 -2"/>
    <quad material="plaster" points="1.35 0.7 -2, 2.5 0.7 -2, 2.5 2.5 -2, 1.35 2.5 -2"/>
  </group>
  <quad id="window" material="stained" points="-2 0.7 -2, -0.65 0.7 -2, -0.65 2.5 -2, -2 2.5 -2"/>
  <quad id="mirror" material="silver" points="-2.48 0.1 1, -2.48 0.1 -1.6, -2.48 2.2 -1.6, -2.48 2.2 1"/>
  <sphere id="ball" material="glass" center="0.85 0.3 -0.5" radius="0.3"/>
  <cylinder id="vase" material="brass" center="1.45 0.2 -0.45" radius="0.11" height="0.4"/>

  <sun direction="0.25 -0.85 1" irradiance="20000 18800 17000" angle="0.5"/>
  <sky radiance="1500 1750 2200"/>
  <camera position="1.5 1.9 1.9" look-at="-0.15 0.55 -0.7" fov="62" width="960" height="640" exposure="-0.5"/>
</scene>
