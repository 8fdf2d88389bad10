/* The two types that cudaGL.h takes from OpenGL, so that reading it needs no OpenGL headers. */
typedef unsigned int GLenum;
typedef unsigned int GLuint;
