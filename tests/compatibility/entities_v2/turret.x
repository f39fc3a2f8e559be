xof 0303txt 0032
AnimTicksPerSecond { 100; }
Frame Base { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;; }
Frame Barrel { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,1,0,1;; } Mesh { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;; }
Frame Muzzle { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 1,0,0,1;; }  }
}
}
AnimationSet Deploy { Animation { { Barrel } AnimationKey { 2; 2; 0;3;0,1,0;;, 100;3;0,3,0;;; } } }
AnimationSet Stow { Animation { { Barrel } AnimationKey { 2; 2; 0;3;0,3,0;;, 100;3;0,1,0;;; } } }
AnimationSet Bob { Animation { { Barrel } AnimationKey { 2; 3; 0;3;0,1,0;;, 50;3;0,2,0;;, 100;3;0,1,0;;; } } }
