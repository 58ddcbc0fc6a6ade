import static support.Support.*;

import java.lang.annotation.*;
import java.lang.reflect.Method;
import java.util.List;

/** Annotations with values of every kind, wherever they can stand. */
public class Annotations {
    @Retention(RetentionPolicy.RUNTIME) @Inherited
    @interface Rich {
        int number() default 1; long wide() default 1L << 40; float single() default 2; double real() default 0.5;
        char letter() default 'é'; String[] words() default {"a", "b"}; Class<?> type() default int[].class;
        ElementType kind() default ElementType.FIELD; Tag tag() default @Tag("inner");
    }
    @Retention(RetentionPolicy.RUNTIME) @Repeatable(Tags.class) @interface Tag { String value(); }
    @Retention(RetentionPolicy.RUNTIME) @interface Tags { Tag[] value(); }
    @Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE) @interface Use { int value(); }
    @interface Invisible {}

    @Rich(number = -7) @Invisible
    static class Parent implements @Use(1) Cloneable {
        @Tag("field") List<@Use(2) String> field;
        @Tag("constructor") Parent() {}
        @Tag("one") @Tag("two") @Use(3) int method(int plain, @Tag("parameter") int tagged) { return 0; }
    }
    static class Child extends Parent {}
    record Point(@Tag("component") int x) {}

    public static void main(String[] args) throws Throwable {
        Rich rich = Child.class.getAnnotation(Rich.class);
        show(rich.number(), rich.wide(), rich.single(), rich.real(), (int) rich.letter(), rich.words());
        show(rich.type(), rich.kind(), rich.tag(), Parent.class.getAnnotations().length, Parent.class.getAnnotatedInterfaces());
        Method method = Parent.class.getDeclaredMethod("method", int.class, int.class);
        show(method.getAnnotationsByType(Tag.class), method.getParameterAnnotations(), method.getAnnotatedReturnType());
        show(Parent.class.getDeclaredField("field").getAnnotations(), Parent.class.getDeclaredField("field").getAnnotatedType());
        show(Parent.class.getDeclaredConstructor().getAnnotations(), Point.class.getRecordComponents()[0].getAnnotations());
    }
}
