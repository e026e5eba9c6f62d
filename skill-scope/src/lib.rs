//! Groups, profiles and pins for Agent Skills, and the files that hold them.
