<?xml version="1.0" encoding="UTF-8"?>
<!--
  Light for what moves, and for what is bumpy or shiny. All three are in gallery.gltf:
  - The cube is animated, so it gets light probes. It circles from the warm lamp to the cool one.
  - The wall is one flat quad of one colour. Its bricks are a normal map, which shows because the bake is directional.
  - The floor is smooth, so the room gets a reflection probe. three.js draws it there, and "kiln view" on its mirror ball.
-->
<scene name="gallery" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../schema/kiln.xsd">
  <bake texel-size="0.04" directional="true"/>
  <camera position="0 1.2 4.9" look-at="0 1.05 0" fov="54" width="960" height="640"/>

  <material id="plaster" color="0.7"/>
  <material id="clay" color="#c4664a"/>
  <material id="amber" color="0" emission="900 540 220" light-group="warm"/>
  <material id="ice" color="0" emission="300 560 900" light-group="cool"/>

  <mesh id="gallery" src="gallery.gltf"/>
  <quad id="ceiling" material="plaster" points="-3 3 0, 3 3 0, 3 3 5, -3 3 5"/>
  <quad id="west-wall" material="plaster" points="-3 0 5, -3 0 0, -3 3 0, -3 3 5"/>
  <quad id="east-wall" material="plaster" points="3 0 0, 3 0 5, 3 3 5, 3 3 0"/>
  <quad id="south-wall" material="plaster" points="3 0 5, -3 0 5, -3 3 5, 3 3 5"/>
  <box id="bench" material="clay" min="-0.8 0 0" max="0.8 0.42 0.4"/>

  <quad id="warm-lamp" material="amber" points="-2.99 0.2 1.1, -2.99 0.2 0.7, -2.99 2.4 0.7, -2.99 2.4 1.1"/>
  <quad id="cool-lamp" material="ice" points="2.99 0.2 0.7, 2.99 0.2 1.1, 2.99 2.4 1.1, 2.99 2.4 0.7"/>
  <spot-light id="wall-washer" position="0 2.9 0.55" direction="0 -1 -0.35" intensity="900 820 700" radius="0.03"
    inner-angle="20" outer-angle="50"/>
</scene>
