xof 0303txt 0032
AnimTicksPerSecond { 100; }
Frame Hull { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;; } Mesh { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;; }
Frame Mount1 { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,5,0,1;; }  }
 Frame Bay1 { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 10,0,0,1;; }  }
 Frame Bay2 { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 20,0,0,1;; }  }
 Frame Bay3 { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 30,0,0,1;; }  }
}
